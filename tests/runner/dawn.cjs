// Validates and executes WGSL with Dawn. Each line of input is a job of job.py, as JSON, and is answered by one line
// on descriptor 3, since Dawn prints a shader's warnings to standard output.
'use strict';
const fs = require('node:fs');
const readline = require('node:readline');
const { setImmediate } = require('node:timers/promises');
const { create, globals } = require(require.resolve('webgpu').replace(/index\.js$/, `dist/linux-${process.arch}/dawn.node`));
const { GPUBufferUsage, GPUMapMode, GPUTextureUsage } = globals;

const ANSWERS = 3;
const ROW_ALIGNMENT = 256;
const NEVER_CHANGES = new Int32Array(new SharedArrayBuffer(4));
const gpu = create([`backend=${process.argv[2]}`]);

async function openDevice() {
    const adapter = await gpu.requestAdapter();
    if (!adapter) throw new Error('Dawn finds no Vulkan driver');
    const requiredLimits = {};
    for (const limit in adapter.limits) requiredLimits[limit] = adapter.limits[limit];
    return adapter.requestDevice({ requiredFeatures: [...adapter.features], requiredLimits });
}

function loadModule(device, path) {
    return device.createShaderModule({ code: fs.readFileSync(path, 'utf8') });
}

function readBack(device, size) {
    return device.createBuffer({ size, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
}

// Dawn polls for results as fast as the event loop turns, which would take a whole processor.
async function contentsOf(buffer) {
    let isMapped = false;
    const mapping = buffer.mapAsync(GPUMapMode.READ).finally(() => (isMapped = true));
    for (await setImmediate(); !isMapped; await setImmediate()) Atomics.wait(NEVER_CHANGES, 0, 0, 1);
    await mapping;
    return Buffer.from(buffer.getMappedRange().slice(0));
}

// Each kind of resource gives what a bind group takes, and may give `save`: it records a copy, and returns a
// function that fetches the bytes afterwards.

function makeBuffer(device, resource, bytes) {
    const role = { storage: GPUBufferUsage.STORAGE, uniform: GPUBufferUsage.UNIFORM, vertices: GPUBufferUsage.VERTEX };
    const size = bytes.length;
    const buffer = device.createBuffer({ size, usage: role[resource.kind] | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST });
    device.queue.writeBuffer(buffer, 0, bytes);
    const save = (encoder) => {
        const copy = readBack(device, size);
        encoder.copyBufferToBuffer(buffer, 0, copy, 0, size);
        return () => contentsOf(copy);
    };
    return { bound: { buffer }, save };
}

function makeSampler(device, resource) {
    const filter = resource.is_linear ? 'linear' : 'nearest';
    const address = resource.repeats ? 'repeat' : 'clamp-to-edge';
    const settings = { magFilter: filter, minFilter: filter, mipmapFilter: filter };
    if (resource.compares) settings.compare = 'less';
    return { bound: device.createSampler({ ...settings, addressModeU: address, addressModeV: address, addressModeW: address }) };
}

function makeTexture(device, resource, bytes) {
    const { kind, size, format, dimension, mips, texel_bytes: texelBytes } = resource;
    const role = { texture: GPUTextureUsage.TEXTURE_BINDING, image: GPUTextureUsage.STORAGE_BINDING };
    const texture = device.createTexture({
        size,
        format,
        mipLevelCount: mips,
        dimension: dimension === '1d' || dimension === '3d' ? dimension : '2d',
        usage: (role[kind] ?? GPUTextureUsage.RENDER_ATTACHMENT) | GPUTextureUsage.COPY_SRC | GPUTextureUsage.COPY_DST,
    });
    for (let mipLevel = 0, offset = 0; mipLevel < mips && kind in role; mipLevel++) {
        const extent = size.map((length, axis) => (axis < 2 || dimension === '3d' ? Math.max(length >> mipLevel, 1) : length));
        device.queue.writeTexture({ texture, mipLevel }, bytes, { offset, bytesPerRow: extent[0] * texelBytes, rowsPerImage: extent[1] }, extent);
        offset += extent[0] * extent[1] * extent[2] * texelBytes;
    }
    const save = (encoder) => {
        const rows = size[1] * size[2], rowBytes = size[0] * texelBytes;
        const bytesPerRow = Math.ceil(rowBytes / ROW_ALIGNMENT) * ROW_ALIGNMENT;
        const buffer = readBack(device, bytesPerRow * rows);
        encoder.copyTextureToBuffer({ texture }, { buffer, bytesPerRow, rowsPerImage: size[1] }, size);
        return async () => {
            const padded = await contentsOf(buffer);
            return Buffer.concat(Array.from({ length: rows }, (_, row) => padded.subarray(row * bytesPerRow, row * bytesPerRow + rowBytes)));
        };
    };
    return { bound: texture.createView({ dimension }), save };
}

function makeResource(device, resource) {
    const make = { storage: makeBuffer, uniform: makeBuffer, vertices: makeBuffer, sampler: makeSampler }[resource.kind] ?? makeTexture;
    return { ...resource, ...make(device, resource, fs.readFileSync(resource.path)) };
}

function stageOf(device, job, stage) {
    const shader = job.shaders.find((each) => each.stage === stage);
    if (!shader) return undefined;
    const code = fs.readFileSync(shader.path, 'utf8');
    const declared = Object.entries(job.constants).filter(([id]) => code.includes(`@id(${id})`));
    return { module: loadModule(device, shader.path), constants: Object.fromEntries(declared.map(([id, value]) => [id, value.number])) };
}

// A pipeline's own layout holds only the variables that its code uses.
function isUsed(job, resource) {
    return job.shaders.some((shader) => {
        const code = fs.readFileSync(shader.path, 'utf8');
        return [...code.matchAll(/((?:@\w+\(\d+\)\s*){2})var\s*(?:<[^>]*>)?\s*(\w+)/g)].some(
            ([, attributes, name]) =>
                attributes.includes(`@group(${resource.set})`) &&
                attributes.includes(`@binding(${resource.binding})`) &&
                code.match(new RegExp(`\\b${name}\\b`, 'g')).length > 1,
        );
    });
}

function bind(device, job, pass, pipeline, resources) {
    pass.setPipeline(pipeline);
    const bound = resources.filter((each) => !['vertices', 'target', 'depth'].includes(each.kind) && isUsed(job, each));
    for (const set of new Set(bound.map((each) => each.set))) {
        const entries = bound.filter((each) => each.set === set).map((each) => ({ binding: each.binding, resource: each.bound }));
        pass.setBindGroup(set, device.createBindGroup({ layout: pipeline.getBindGroupLayout(set), entries }));
    }
}

function dispatch(device, job, encoder, resources) {
    const pass = encoder.beginComputePass();
    bind(device, job, pass, device.createComputePipeline({ layout: 'auto', compute: stageOf(device, job, 'compute') }), resources);
    pass.dispatchWorkgroups(...job.groups);
    pass.end();
}

function draw(device, job, encoder, resources) {
    const inputs = resources.filter((each) => each.kind === 'vertices');
    const depth = resources.find((each) => each.kind === 'depth');
    const targets = [];
    for (const each of resources) if (each.kind === 'target') targets[each.binding] = each;
    const eachTarget = (describe) => Array.from(targets, (target) => (target ? describe(target) : null));
    const buffers = inputs.map((input) => ({
        arrayStride: input.texel_bytes,
        attributes: [{ shaderLocation: input.binding, offset: 0, format: `${input.format.split('32')[1]}32${input.texel_bytes > 4 ? `x${input.texel_bytes / 4}` : ''}` }],
    }));
    const pipeline = device.createRenderPipeline({
        layout: 'auto',
        vertex: { ...stageOf(device, job, 'vertex'), buffers },
        fragment: { ...stageOf(device, job, 'fragment'), targets: eachTarget(({ format }) => ({ format })) },
        depthStencil: depth && { format: depth.format, depthWriteEnabled: true, depthCompare: 'always' },
    });
    const pass = encoder.beginRenderPass({
        colorAttachments: eachTarget(({ bound }) => ({ view: bound, loadOp: 'clear', storeOp: 'store' })),
        depthStencilAttachment: depth && { view: depth.bound, depthLoadOp: 'clear', depthClearValue: 0, depthStoreOp: 'store' },
    });
    bind(device, job, pass, pipeline, resources);
    inputs.forEach((input, slot) => pass.setVertexBuffer(slot, input.bound.buffer));
    pass.draw(job.draw.vertices, job.draw.instances, job.draw.first_vertex, job.draw.first_instance);
    pass.end();
}

// Returns a function that writes the results to the resources' files.
function submit(device, job) {
    const resources = job.resources.map((resource) => makeResource(device, resource));
    const encoder = device.createCommandEncoder();
    (job.shaders[0].stage === 'compute' ? dispatch : draw)(device, job, encoder, resources);
    const saved = resources.filter((each) => each.name && each.save).map((each) => [each.path, each.save(encoder)]);
    device.queue.submit([encoder.finish()]);
    return async () => {
        for (const [path, fetch] of saved) fs.writeFileSync(path, await fetch());
    };
}

async function serve(device, job) {
    device.pushErrorScope('validation');
    let finish, error;
    try {
        if (job.validate) loadModule(device, job.validate);
        else finish = submit(device, job);
    } finally {
        error = await device.popErrorScope();
    }
    if (error) throw new Error(error.message);
    await finish?.();
}

async function main() {
    const device = await openDevice();
    for await (const line of readline.createInterface({ input: process.stdin })) {
        const answer = await serve(device, JSON.parse(line)).then(() => 'ok', (error) => error.message);
        fs.writeSync(ANSWERS, `${answer.trim().replaceAll('\n', '\\n')}\n`);
    }
    process.exit(0);
}

main();
