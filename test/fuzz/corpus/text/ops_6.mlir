func.func @main(%m: tensor<2x2xf32>, %z: tensor<2xcomplex<f32>>, %x: tensor<1x4x1xf32>, %key: tensor<2xui64>) -> (tensor<2xf32>, tensor<4x1x3xf32>, tensor<2x2xf32>, tensor<2xcomplex<f32>>, tensor<2xui64>, tensor<5xui32>) {
  %r0 = stablehlo.dot_general %m, %m, batching_dims = [0] x [1], contracting_dims = [1] x [0] : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2xf32>
  %r1 = stablehlo.convolution(%x, %x) dim_numbers = [b, 0, f]x[i, o, 0]->[f, b, 0],
        window = {stride = [2], pad = [[0, 1]], reverse = [true]}
        {batch_group_count = 1 : i64, feature_group_count = 1 : i64}
        : (tensor<1x4x1xf32>, tensor<1x4x1xf32>) -> tensor<4x1x3xf32>
  %r2 = stablehlo.cholesky %m, lower = true : tensor<2x2xf32>
  %r3 = stablehlo.fft %z, type = IFFT, length = [2] : (tensor<2xcomplex<f32>>) -> tensor<2xcomplex<f32>>
  %r4a, %r4b = stablehlo.rng_bit_generator %key, algorithm = PHILOX : (tensor<2xui64>) -> (tensor<2xui64>, tensor<5xui32>)
  return %r0, %r1, %r2, %r3, %r4a, %r4b : tensor<2xf32>, tensor<4x1x3xf32>, tensor<2x2xf32>, tensor<2xcomplex<f32>>, tensor<2xui64>, tensor<5xui32>
}
