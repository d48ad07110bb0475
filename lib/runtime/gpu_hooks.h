/* Has the GPU modules loaded into a linked program that needs them, and into no other. */
#ifndef FURROW_RUNTIME_GPU_HOOKS_H
#define FURROW_RUNTIME_GPU_HOOKS_H

/* Before main(), once the recording has started. */
void gpu_hooks_set(void);

/* At exit: if the program has CUDA in it but the driver never loaded the module, says why. */
void gpu_hooks_explain(void);

#endif
