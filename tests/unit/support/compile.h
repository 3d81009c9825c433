// Compiles sources held in memory, through core/kiln.h.

#ifndef KILN_TESTS_SUPPORT_COMPILE_H
#define KILN_TESTS_SUPPORT_COMPILE_H

#include "core/kiln.h"

typedef struct TestFile {
    const char *path, *text;
    size_t size; // 0 for the length of the text
} TestFile;

// Fill in `files`, of which the first is the input, and whatever else the request needs.
typedef struct TestCompile {
    TestFile files[6];
    KilnRequest request;
    size_t memory_limit;
    KilnSession *session; // a new one, unless this is set
    bool owns_session;
    KilnScan *scan;
} TestCompile;

const KilnScanResult *test_scan(TestCompile *test);
const KilnResult *test_compile(TestCompile *test); // scans too, if that was not done
void test_release(TestCompile *test);

#endif
