// Compiles the HLSL files that standard input names, one a line, with dxcompiler.dll.
// Standard output has a line for each, "compiled" or "failed", and standard error has the messages.
#include <ctype.h>
#include <fcntl.h>
#include <io.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

// MinGW has no dxcapi.h. These are the parts in use, with each method at its place in its table.
typedef struct {
    const void *text;
    SIZE_T size;
    UINT encoding;
} Buffer;

typedef struct Blob { // IDxcBlob
    struct {
        void *unknown[3];
        char *(*GetBufferPointer)(struct Blob *);
        SIZE_T (*GetBufferSize)(struct Blob *);
    } *methods;
} Blob;

typedef struct Result { // IDxcOperationResult
    struct {
        void *unknown[3];
        HRESULT (*GetStatus)(struct Result *, HRESULT *);
        HRESULT (*GetResult)(struct Result *, Blob **);
        HRESULT (*GetErrorBuffer)(struct Result *, Blob **);
    } *methods;
} Result;

typedef struct Compiler { // IDxcCompiler3
    struct {
        void *unknown[3];
        HRESULT (*Compile)(struct Compiler *, const Buffer *, LPCWSTR *, UINT32, void *, REFIID, Result **);
    } *methods;
} Compiler;

typedef HRESULT CreateInstance(REFCLSID, REFIID, Compiler **);

static const GUID COMPILER_CLASS = {0x73e22d93, 0xe6ce, 0x47f3, {0xb5, 0xbf, 0xf0, 0x66, 0x4f, 0x39, 0xc1, 0xb0}};
static const GUID COMPILER = {0x228b4687, 0x5a6a, 0x4730, {0x90, 0x0c, 0x97, 0x02, 0xb2, 0x20, 0x3f, 0x54}};
static const GUID RESULT = {0xcedb484a, 0xd4e9, 0x445a, {0xb9, 0x91, 0xca, 0x21, 0xca, 0x15, 0x7d, 0xc2}};

static char name[1024]; // The file in hand.

static bool fail(const char *message, int length) {
    fprintf(stderr, "%s failed:\n%.*s\n", name, length, message);
    return false;
}

// Without this, a crash would start wine's debugger.
static LONG crashed(EXCEPTION_POINTERS *exception) {
    fprintf(stderr, "DXC crashed with %#lx\n", exception->ExceptionRecord->ExceptionCode);
    _exit(1);
}

static void release(void *object) {
    IUnknown *unknown = object;
    if (unknown) unknown->lpVtbl->Release(unknown);
}

static bool in_word(char c) { return isalnum((unsigned char)c) || c == '_'; }

// Naga's only 16-bit types are half and its vectors and matrices, such as half4 and half2x2.
static bool uses_half(const char *source) {
    for (const char *at = source; (at = strstr(at, "half")); at++) {
        const char *end = at + 4 + strspn(at + 4, "234x");
        if ((at == source || !in_word(at[-1])) && !in_word(*end)) return true;
    }
    return false;
}

static char *read_file(const wchar_t *path, size_t *size) {
    FILE *file = _wfopen(path, L"rb");
    if (!file) return NULL;
    *size = _filelength(_fileno(file));
    char *text = calloc(*size + 1, 1);
    if (text && fread(text, 1, *size, file) != *size) {
        free(text);
        text = NULL;
    }
    fclose(file);
    return text;
}

static bool compile(Compiler *compiler) {
    wchar_t path[sizeof name];
    MultiByteToWideChar(CP_UTF8, 0, name, -1, path, ARRAYSIZE(path));
    size_t size;
    char *source = read_file(path, &size);
    if (!source) return fail("it cannot be read", -1);
    // DXC only quotes the name, and rejects one that is not ASCII.
    for (wchar_t *c = path; *c; c++)
        if (*c > 127) *c = L'_';

    // These are wgpu-hal's arguments, with the oldest profile that has the source's types.
    bool half = uses_half(source);
    LPCWSTR arguments[] = {path, L"-E", L"main", L"-T", half ? L"cs_6_2" : L"cs_6_0", L"-HV", L"2018",
                           L"-no-warnings", L"-Ges", L"-enable-16bit-types"};
    UINT32 count = ARRAYSIZE(arguments) - (half ? 0 : 1);
    Buffer buffer = {source, size, CP_UTF8};
    Result *result;
    HRESULT status = compiler->methods->Compile(compiler, &buffer, arguments, count, NULL, &RESULT, &result);
    free(source);
    if (FAILED(status)) return fail("DXC gave no result", -1);

    Blob *errors = NULL, *code = NULL;
    result->methods->GetStatus(result, &status);
    result->methods->GetErrorBuffer(result, &errors);
    result->methods->GetResult(result, &code);
    bool compiled = true;
    // wgpu takes any message for a failure.
    int length = errors ? errors->methods->GetBufferSize(errors) : 0;
    if (length && *errors->methods->GetBufferPointer(errors))
        compiled = fail(errors->methods->GetBufferPointer(errors), length);
    else if (FAILED(status) || !code || !code->methods->GetBufferSize(code))
        compiled = fail("DXC gave no code and no message", -1);
    release(errors);
    release(code);
    release(result);
    return compiled;
}

int main(void) {
    _setmode(_fileno(stdout), _O_BINARY);
    _setmode(_fileno(stderr), _O_BINARY);
    setbuf(stdout, NULL);
    setbuf(stderr, NULL);
    SetUnhandledExceptionFilter(crashed);

    HMODULE library = LoadLibraryA("dxcompiler.dll");
    CreateInstance *create = library ? (void *)GetProcAddress(library, "DxcCreateInstance") : NULL;
    Compiler *compiler;
    if (!create || FAILED(create(&COMPILER_CLASS, &COMPILER, &compiler))) {
        fprintf(stderr, "dxcompiler.dll did not load: error %lu\n", GetLastError());
        return 1;
    }

    while (fgets(name, sizeof name, stdin)) {
        name[strcspn(name, "\n")] = 0;
        puts(compile(compiler) ? "compiled" : "failed");
    }
}
