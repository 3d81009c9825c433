openapi: 3.1.0
info:
  title: Kiln
  version: 0.1.0
  description: Compiles Slang and HLSL to SPIR-V or WGSL, and translates kernels between LLVM IR and SPIR-V.
  license: {name: Apache-2.0, identifier: Apache-2.0}
servers:
  - url: /
security:
  - token: []
  - {}
paths:
  /v1/compile:
    post:
      operationId: compile
      summary: Compile one program
      description: >-
        Needs the scope `compile`. With a query, the body is a bare source file, and any option that
        `/v1/info` lists may be a parameter too. With `Accept: application/octet-stream`, a success is the
        output alone.
      parameters:
        - {name: input, in: query, description: The bare file's name., schema: {type: string}}
        - {name: target, in: query, schema: {$ref: '#/components/schemas/Target'}}
        - {name: language, in: query, schema: {$ref: '#/components/schemas/Language'}}
        - {name: entry, in: query, description: An entry point; may be repeated., schema: {type: string}}
        - {name: stage, in: query, description: Of the entry point before it., schema: {$ref: '#/components/schemas/Stage'}}
        - {name: define, in: query, description: NAME or NAME=VALUE; may be repeated., schema: {type: string}}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/CompileRequest'}
          application/octet-stream: {}
      responses:
        '200':
          description: Compiled.
          headers:
            Kiln-Cache: {schema: {$ref: '#/components/schemas/CacheUse'}}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/CompileReply'}
            application/octet-stream: {}
        '422':
          description: The shader is wrong, or ran past a compile limit.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/CompileReply'}
        '400': {$ref: '#/components/responses/Problem'}
        '401': {$ref: '#/components/responses/Problem'}
        '403': {$ref: '#/components/responses/Problem'}
        '409': {$ref: '#/components/responses/Missing'}
        '413': {$ref: '#/components/responses/Problem'}
        '429': {$ref: '#/components/responses/Busy'}
        '500': {$ref: '#/components/responses/Problem'}
        '503': {$ref: '#/components/responses/Busy'}
  /v1/batch:
    post:
      operationId: batch
      summary: Compile many programs and permutations
      description: Needs the scope `compile`. A client that hangs up cancels what is left.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [files, jobs]
              additionalProperties: false
              properties:
                files: {$ref: '#/components/schemas/Files'}
                jobs: {type: array, items: {$ref: '#/components/schemas/BatchJob'}}
      responses:
        '200':
          description: One line for each compile as it ends, then a summary. The schema is that of a line.
          content:
            application/x-ndjson:
              schema:
                oneOf:
                  - $ref: '#/components/schemas/BatchResult'
                  - $ref: '#/components/schemas/BatchSummary'
        '400': {$ref: '#/components/responses/Problem'}
        '401': {$ref: '#/components/responses/Problem'}
        '403': {$ref: '#/components/responses/Problem'}
        '409': {$ref: '#/components/responses/Missing'}
        '413': {$ref: '#/components/responses/Problem'}
        '429': {$ref: '#/components/responses/Busy'}
        '503': {$ref: '#/components/responses/Busy'}
  /v1/blobs/missing:
    post:
      operationId: findMissingBlobs
      summary: Ask which files must be uploaded
      description: Needs the scope `compile`.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [digests]
              additionalProperties: false
              properties:
                digests: {$ref: '#/components/schemas/Digests'}
      responses:
        '200':
          description: Those that are not here.
          content:
            application/json:
              schema:
                type: object
                required: [missing]
                properties:
                  missing: {$ref: '#/components/schemas/Digests'}
        '400': {$ref: '#/components/responses/Problem'}
        '401': {$ref: '#/components/responses/Problem'}
        '403': {$ref: '#/components/responses/Problem'}
        '413': {$ref: '#/components/responses/Problem'}
        '503': {$ref: '#/components/responses/Busy'}
  /v1/blobs/{sha256}:
    parameters:
      - {name: sha256, in: path, required: true, schema: {$ref: '#/components/schemas/Digest'}}
    put:
      operationId: putBlob
      summary: Upload a source file
      description: Needs the scope `compile`. The body must match the digest.
      requestBody:
        required: true
        content:
          application/octet-stream: {}
      responses:
        '201': {description: 'Stored, until it is evicted.'}
        '400': {$ref: '#/components/responses/Problem'}
        '401': {$ref: '#/components/responses/Problem'}
        '403': {$ref: '#/components/responses/Problem'}
        '413': {$ref: '#/components/responses/Problem'}
        '503': {$ref: '#/components/responses/Busy'}
    get:
      operationId: getBlob
      summary: Download an uploaded file or an output
      description: Needs the scope `read`.
      responses:
        '200':
          description: Its bytes.
          content:
            application/octet-stream: {}
        '400': {$ref: '#/components/responses/Problem'}
        '401': {$ref: '#/components/responses/Problem'}
        '403': {$ref: '#/components/responses/Problem'}
        '404': {$ref: '#/components/responses/Problem'}
        '503': {$ref: '#/components/responses/Busy'}
  /v1/results/{key}:
    delete:
      operationId: purgeResult
      summary: Purge a result
      description: Needs the scope `admin`. It leaves this replica and the shared store.
      parameters:
        - {name: key, in: path, required: true, schema: {$ref: '#/components/schemas/Digest'}}
      responses:
        '204': {description: Purged.}
        '400': {$ref: '#/components/responses/Problem'}
        '401': {$ref: '#/components/responses/Problem'}
        '403': {$ref: '#/components/responses/Problem'}
        '404': {$ref: '#/components/responses/Problem'}
        '503': {$ref: '#/components/responses/Busy'}
  /v1/info:
    get:
      operationId: getInfo
      summary: Version, targets, limits and options
      description: Needs any scope.
      responses:
        '200':
          description: What this server is.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Info'}
        '401': {$ref: '#/components/responses/Problem'}
        '403': {$ref: '#/components/responses/Problem'}
  /v1/stats:
    get:
      operationId: getStats
      summary: Counters since the start
      description: Needs the scope `read`.
      responses:
        '200':
          description: The counters.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Stats'}
        '401': {$ref: '#/components/responses/Problem'}
        '403': {$ref: '#/components/responses/Problem'}
  /metrics:
    get:
      operationId: getMetrics
      summary: The counters for Prometheus
      description: Needs the scope `read`.
      responses:
        '200':
          description: Prometheus' text format.
          content:
            text/plain: {}
        '401': {$ref: '#/components/responses/Problem'}
        '403': {$ref: '#/components/responses/Problem'}
  /healthz:
    get:
      operationId: getHealth
      summary: Whether the process answers
      security: []
      responses:
        '200': {$ref: '#/components/responses/Fine'}
        '403': {$ref: '#/components/responses/Problem'}
        '503': {$ref: '#/components/responses/Busy'}
  /readyz:
    get:
      operationId: getReadiness
      summary: Whether it takes new work
      security: []
      responses:
        '200': {$ref: '#/components/responses/Fine'}
        '403': {$ref: '#/components/responses/Problem'}
        '503': {$ref: '#/components/responses/Busy'}
  /openapi.json:
    get:
      operationId: getContract
      summary: This document
      security: []
      responses:
        '200':
          description: This document.
          content:
            application/json: {}
        '403': {$ref: '#/components/responses/Problem'}
  /:
    get:
      operationId: getPage
      summary: The playground and the dashboard
      security: []
      responses:
        '200':
          description: The page.
          content:
            text/html: {}
        '403': {$ref: '#/components/responses/Problem'}
components:
  securitySchemes:
    token: {type: http, scheme: bearer}
  responses:
    Fine:
      description: It does.
      content:
        application/json:
          schema:
            type: object
            required: [status]
            properties:
              status: {const: ok}
    Problem:
      description: The request is wrong or, with 500, Kiln is. Unknown routes (404) and methods (405) get this too.
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
    Missing:
      description: Files named by digest are not here. Upload them, and ask again.
      content:
        application/problem+json:
          schema:
            allOf:
              - $ref: '#/components/schemas/Problem'
              - {type: object, required: [missing], properties: {missing: {$ref: '#/components/schemas/Digests'}}}
    Busy:
      description: Busy or stopping.
      headers:
        Retry-After: {required: true, schema: {type: integer}}
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
  schemas:
    Digest: {type: string, pattern: '^[0-9a-fA-F]{64}$', description: SHA-256.}
    Digests: {type: array, items: {$ref: '#/components/schemas/Digest'}}
    Strings: {type: array, items: {type: string}}
    Defines: {type: object, additionalProperties: {type: string}}
    Target: {type: string, enum: [spirv, spirv-asm, wgsl, llvm, llvm-bitcode, preprocessed, none]}
    Language: {type: string, enum: [slang, hlsl, llvm, spirv], description: By default from the input's extension.}
    CacheUse: {type: string, enum: [miss, joined, hit]}
    Stage:
      type: string
      enum: [vertex, hull, domain, geometry, fragment, pixel, compute, amplification, mesh, raygeneration,
             intersection, anyhit, closesthit, miss, callable]
    Problem:
      type: object
      description: RFC 9457.
      required: [type, title, status, detail]
      properties:
        type: {type: string}
        title: {type: string}
        status: {type: integer}
        detail: {type: string, description: The cause.}
    Files:
      type: object
      description: By path. A compile can read only these.
      maxProperties: 20000
      additionalProperties:
        type: object
        minProperties: 1
        maxProperties: 1
        additionalProperties: false
        properties:
          text: {type: string}
          base64: {type: string, contentEncoding: base64}
          sha256: {$ref: '#/components/schemas/Digest'}
    Job:
      type: object
      description: Either `input` and `target`, or `tool` and `args`; `options` may go with both.
      properties:
        input:
          oneOf: [{type: string}, {$ref: '#/components/schemas/Strings'}]
        target: {$ref: '#/components/schemas/Target'}
        language: {$ref: '#/components/schemas/Language'}
        entry_points:
          type: array
          description: By default, every function with a `[shader]` attribute.
          items:
            type: object
            required: [name]
            additionalProperties: false
            properties:
              name: {type: string}
              stage: {$ref: '#/components/schemas/Stage'}
              specializations: {$ref: '#/components/schemas/Strings'}
        defines: {$ref: '#/components/schemas/Defines'}
        include_dirs: {$ref: '#/components/schemas/Strings'}
        tool: {type: string, examples: [dxc, slangc, llvm-spirv]}
        args: {$ref: '#/components/schemas/Strings'}
        options:
          type: object
          description: '`/v1/info` lists them all.'
          properties:
            inline: {type: boolean, default: true, description: 'If false, the reply has only the output''s digest.'}
            validate: {type: boolean, default: false}
            reflection: {type: boolean, default: false}
          additionalProperties:
            oneOf: [{type: boolean}, {type: integer}, {type: string}, {$ref: '#/components/schemas/Strings'}]
    CompileRequest:
      type: object
      allOf: [{$ref: '#/components/schemas/Job'}]
      required: [files]
      unevaluatedProperties: false
      properties:
        files: {$ref: '#/components/schemas/Files'}
    BatchJob:
      type: object
      allOf: [{$ref: '#/components/schemas/Job'}]
      unevaluatedProperties: false
      properties:
        permutations:
          type: object
          description: The job is compiled with every combination of these macros. A null is undefined.
          additionalProperties: {type: array, minItems: 1, items: {type: [string, 'null']}}
    Diagnostic:
      type: object
      required: [severity, code, message]
      additionalProperties: false
      properties:
        severity: {type: string, enum: [error, warning, note]}
        code: {type: string, description: Stable between releases; empty for a note.}
        message: {type: string}
        hint: {type: string}
        file: {type: string}
        line: {type: integer, minimum: 1}
        column: {type: integer, description: 'In bytes, from 1.'}
        width: {type: integer}
        source_line: {type: string}
    CompileReply:
      type: object
      required: [ok, key, build_id, cache, validated, diagnostics, dependencies]
      properties:
        ok: {type: boolean}
        key: {$ref: '#/components/schemas/Digest'}
        build_id: {type: string}
        cache: {$ref: '#/components/schemas/CacheUse'}
        validated: {type: boolean, description: Whether the validator was asked and could judge the module.}
        output:
          type: object
          required: [sha256, size]
          additionalProperties: false
          properties:
            sha256: {$ref: '#/components/schemas/Digest'}
            size: {type: integer}
            base64: {type: string, contentEncoding: base64}
            text: {type: string, description: In place of base64 for a text target whose output is UTF-8.}
        diagnostics: {type: array, items: {$ref: '#/components/schemas/Diagnostic'}}
        dependencies: {$ref: '#/components/schemas/Strings'}
        reflection: {type: object, description: In slangc's JSON form.}
    BatchResult:
      type: object
      allOf: [{$ref: '#/components/schemas/CompileReply'}]
      required: [job, defines, status]
      properties:
        job: {type: integer, description: Its index in `jobs`.}
        defines: {$ref: '#/components/schemas/Defines'}
        status: {type: integer, enum: [200, 400, 422, 500], description: What a single compile would have got.}
    BatchSummary:
      type: object
      required: [summary]
      properties:
        summary:
          type: object
          required: [total, ok, failed, unfinished, hits, joined, misses, seconds]
          properties:
            total: {type: integer}
            ok: {type: integer}
            failed: {type: integer}
            unfinished: {type: integer, description: 'Compiles without a line, which should be sent again.'}
            hits: {type: integer}
            joined: {type: integer}
            misses: {type: integer}
            seconds: {type: number}
    Info:
      type: object
      required: [version, build_id, targets, languages, limits, options]
      properties:
        version: {type: string}
        build_id: {type: string}
        targets: {type: array, items: {$ref: '#/components/schemas/Target'}}
        languages: {type: array, items: {$ref: '#/components/schemas/Language'}}
        limits: {type: object, additionalProperties: {type: number}}
        options:
          type: object
          additionalProperties:
            type: object
            required: [kind, help]
            properties:
              kind: {type: string, enum: [flag, number, choice, string, list, binding]}
              choices: {type: string, description: 'Parted by `|`, the default first.'}
              help: {type: string}
    Stats:
      type: object
      required: [hits, joined, misses, compiles, hit_rate, saved_seconds, queued, workers, cache_bytes, latency]
      additionalProperties: {type: number}
      properties:
        hits: {type: integer}
        joined: {type: integer}
        misses: {type: integer}
        compiles: {type: integer, description: Runs of the back end.}
        hit_rate: {type: number, description: Hits and joins among all answers.}
        saved_seconds: {type: number}
        queued: {type: integer}
        workers: {type: integer}
        cache_bytes: {type: integer}
        latency:
          type: object
          description: A histogram of `/v1/compile`, in seconds. The last count has no bound.
          properties:
            bounds: {type: array, items: {type: number}}
            counts: {type: array, items: {type: integer}}
        shared_cache:
          type: object
          required: [up, hits, errors]
          additionalProperties: {type: integer}
          properties:
            up: {type: boolean}
            hits: {type: integer}
            errors: {type: integer}
