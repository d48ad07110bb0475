/* `furrow wrap` has the compiler preprocess this file, and looks for these names in the output. */
enum {
#if defined __NVCOMPILER || defined __INTEL_COMPILER || defined _CRAYC
    furrow_poses_as_gcc,
#elif defined __clang__
    furrow_is_clang,
#elif defined __GNUC__
    furrow_is_gcc,
#if __GNUC__ >= 9 && defined __x86_64__
    furrow_has_return_hook,
#endif
#endif
#ifdef __NVCC__
    furrow_is_nvcc,
#endif
#if defined __SIZEOF_POINTER__ && __SIZEOF_POINTER__ < 8
    furrow_is_32_bit,
#endif
    furrow_was_probed
};
