// Command-line flags as table rows. Most rows set an option, have no effect, or are refused; the rest name
// an action of the tool's own parser.

#ifndef KILN_API_CLI_FLAGS_H
#define KILN_API_CLI_FLAGS_H

#include "api/cli/command.h"

typedef enum FlagForm {
    FORM_ALONE,    // -name
    FORM_JOINED,   // -nameVALUE, where VALUE may be empty
    FORM_SEPARATE, // -name VALUE or -name=VALUE
    FORM_EITHER,   // -name VALUE or -nameVALUE
    FORM_TWO,      // -name A B, read as "A B"
    FORM_FOUR,
} FlagForm;

enum {
    FLAG_SETS,    // `option` becomes `value` followed by the flag's own value
    FLAG_INERT,   // it cannot change what Kiln writes
    FLAG_REFUSED, // it would, and Kiln cannot do it
    FLAG_FOREIGN, // it asks for something that only the namesake makes
    FLAG_ACTIONS, // the first of a tool's own
};

typedef struct Flag {
    const char *name;
    FlagForm form;
    int action;
    const char *option, *value;
} Flag;

#define SWITCH(name, option)                                                                                 \
    {                                                                                                        \
        name, FORM_ALONE, FLAG_SETS, option, "true"                                                          \
    }
#define SELECT(name, option, value)                                                                          \
    {                                                                                                        \
        name, FORM_ALONE, FLAG_SETS, option, value                                                           \
    }
#define SETS(name, form, option)                                                                             \
    {                                                                                                        \
        name, form, FLAG_SETS, option, ""                                                                    \
    }
#define SHIFT(class)                                                                                         \
    {                                                                                                        \
        "-fvk-" class "-shift", FORM_TWO, FLAG_SETS, "shifts", class " "                                     \
    }
#define ACTION(name, form, action)                                                                           \
    {                                                                                                        \
        name, form, action, NULL, NULL                                                                       \
    }
#define INERT(name, form) ACTION(name, form, FLAG_INERT)
#define REFUSED(name, form) ACTION(name, form, FLAG_REFUSED)
#define FOREIGN(name, form) ACTION(name, form, FLAG_FOREIGN)

typedef struct FlagReader {
    Command *command;
    Request *request; // where FLAG_SETS goes
    const Flag *flags;
    size_t flag_count;
    bool slashes; // /Zi is -Zi
    const Strings *arguments;
    uint32_t next;
    bool only_inputs; // after `--`
} FlagReader;

enum { FLAGS_END = -1, FLAGS_INPUT = -2 };

// Applies flags up to the next input or tool action, and returns it, with its value. A wrong flag fails
// the command and reading goes on, since a later flag may show that the command is foreign.
int flags_next(FlagReader *reader, const char **value);

// `usage`, then the flags: supported, without effect, and refused.
const char *flags_help(const FlagReader *reader, const char *usage);

#endif
