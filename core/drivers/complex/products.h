/* Products of many complex numbers, made of the kernels for pairs of them and for floats. */
#pragma once

#include "core/drivers/linalg/product.h"
#include "core/drivers/reduce/scan.h"

/* As multiply_matrices, by four real products. */
bool multiply_complex_matrices(Task *task, const Product *product, Tensor *output);

/* As scan_tensor, for a running product. */
bool scan_complex_product(Task *task, Scan scan, const Tensor *input, Tensor *output);

/* Fills the allocated `output`, which is not empty, with the product over some axes. */
bool reduce_complex_product(Task *task, const Tensor *input, AxisSet axes, Tensor *output);
