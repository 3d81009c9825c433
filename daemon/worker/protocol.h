// What kilnd and a worker say over their socket pair:
//
//     worker: HELLO(build id)
//     kilnd: JOB(request, digest of all its files)
//     worker: READ(path)       kilnd: FILE(bytes) | NO_FILE | LOST      ... for each that it does not hold
//     worker: SCANNED(token key or nothing, files, missing, count of diagnostics)
//     kilnd: FINISH            worker: DONE(outcome)
//          | PLACE(diagnostics)        PLACED(the scan's diagnostics, then those, at this job's positions)
//          | DROP

#ifndef KILN_DAEMON_WORKER_PROTOCOL_H
#define KILN_DAEMON_WORKER_PROTOCOL_H

#include "core/kiln.h"

enum { WORKER_SOCKET = 3, FRAME_LIMIT = 256 << 20 };

typedef enum FrameKind {
    FRAME_HELLO,
    FRAME_JOB,
    FRAME_READ,
    FRAME_FILE,
    FRAME_NO_FILE,
    FRAME_SCANNED,
    FRAME_FINISH,
    FRAME_DONE,
    FRAME_PLACE,
    FRAME_PLACED,
    FRAME_DROP,
    FRAME_LOST, // the request has the file, but the cache no longer does
} FrameKind;

typedef struct FrameHeader {
    uint32_t kind, size;
} FrameHeader;

// `kilnd --worker BYTES` runs this, and returns its exit status.
int worker_main(size_t memory_limit);

// Takes away files, sockets and processes for good. Returns false if the kernel will not.
bool sandbox_enter(size_t memory_limit);

#endif
