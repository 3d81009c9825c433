// The files that kilnd serves from its own binary. daemon/tools/embed.py writes the table.

#ifndef KILN_DAEMON_WEB_ASSETS_H
#define KILN_DAEMON_WEB_ASSETS_H

#include <stddef.h>

typedef struct Asset {
    const char *path, *type, *bytes;
    size_t size;
} Asset;

extern const Asset web_assets[]; // ended by a zeroed one

#endif
