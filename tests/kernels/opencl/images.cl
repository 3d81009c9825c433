// An image and a sampler that reach their builtins through a function's parameters.
constant sampler_t clamped = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

uint4 fetch(read_only image2d_t image, sampler_t sampler, int2 place)
{
    return read_imageui(image, sampler, place);
}

kernel void test(global const uint *input, global uint *output, read_only image2d_t image)
{
    int id = get_global_id(0);
    vstore4(fetch(image, clamped, (int2)(id - 3, id % 6)), 2 * id, output);
    output[8 * id + 4] = read_imageui(image, (int2)(id % 8, 1)).y;
    output[8 * id + 5] = get_image_width(image) + 100 * get_image_dim(image).y;
    output[8 * id + 6] = get_image_channel_order(image) + get_image_channel_data_type(image);
}
