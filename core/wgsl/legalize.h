// The passes that rewrite a module until the writer can print it as it stands. They leave an IR that only
// the writer reads, with these additions:
//
//   IR_NATIVE        a call of the WGSL built-in function `name`; with IR_FLAG_PURE it has no effect
//   IR_DETACH        its operand, held in a `let` so that it is no constant expression
//   IR_TYPE_OPAQUE   atomic<element>
//   annotations      one whose name starts with @ is a WGSL attribute, spelled out

#ifndef KILN_WGSL_LEGALIZE_H
#define KILN_WGSL_LEGALIZE_H

#include "core/ir/builder.h"

// What the text must ask for before its first declaration.
typedef enum WgslDirective {
    WGSL_F16,
    WGSL_SUBGROUPS,
    WGSL_CLIP_DISTANCES,
    WGSL_DUAL_SOURCE_BLENDING,
    WGSL_PRIMITIVE_INDEX,
    WGSL_ANY_SUBGROUP_FLOW,
    WGSL_ANY_DERIVATIVE_FLOW,
    WGSL_DIRECTIVE_COUNT,
} WgslDirective;

// Sets of stages.
enum {
    VERTEX = 1 << KILN_STAGE_VERTEX,
    FRAGMENT = 1 << KILN_STAGE_FRAGMENT,
    COMPUTE = 1 << KILN_STAGE_COMPUTE
};

// Marks what stands in for a block parameter or a result: the stores before a jump, and the load after it.
enum { WGSL_FLAG_EDGE = 1 << 15 };

typedef struct Wgsl {
    IrModule *module;
    IrBuilder *b;   // during wgsl_walk, before the instruction in hand
    IrRef function; // the one being walked
    IrTable stages; // for each function and global, a bit for each KilnStage that reaches it
    bool directives[WGSL_DIRECTIVE_COUNT];
    bool has_writable_texture;
    void *pass; // the running pass's own state
} Wgsl;

// Visits every instruction of every function.
void wgsl_walk(Wgsl *w, void (*visit)(Wgsl *w, IrRef ref));

// Reports "WGSL has no FEATURE" at an instruction or a global.
void wgsl_refuse(Wgsl *w, IrRef ref, const char *feature);
Loc wgsl_locate(const Wgsl *w, IrRef ref);

IrRef wgsl_native(Wgsl *w, const char *name, const IrType *type, const IrRef *operands, uint32_t count,
                  bool is_pure);
const Annotation *wgsl_attribute(Wgsl *w, const char *text);
IrGlobal *wgsl_root_global(const IrModule *module, IrRef place); // NULL if the place is in none
bool wgsl_is_atomic(IrOp op);
bool wgsl_is_shared(const IrGlobal *global); // other invocations can write it; false for NULL
bool wgsl_is_splat(const IrModule *module, IrRef ref);
const IrEntryPoint *wgsl_entry_point(const Wgsl *w); // whose function is the one in hand, or NULL

void wgsl_split_resource_arrays(Wgsl *w);
void wgsl_check_features(Wgsl *w);
void wgsl_legalize_textures(Wgsl *w);
void wgsl_legalize_storage(Wgsl *w);
void wgsl_legalize_operations(Wgsl *w);
void wgsl_legalize_calls(Wgsl *w);
void wgsl_legalize_control(Wgsl *w);
void wgsl_check_uniformity(Wgsl *w);
void wgsl_legalize_entry_points(Wgsl *w);
void wgsl_legalize_constants(Wgsl *w);
void wgsl_split_shuffles(Wgsl *w);
void wgsl_leave_ssa(Wgsl *w);

#endif
