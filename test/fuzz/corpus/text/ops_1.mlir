func.func @main(%p: tensor<i1>, %v: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xcomplex<f32>>, tensor<2xi1>, tensor<2xi1>, tensor<2xf32>) {
  %r0 = stablehlo.reduce_precision %v, format = e5m10 : tensor<2xf32>
  %r1 = stablehlo.complex %v, %v : tensor<2xcomplex<f32>>
  %r2 = stablehlo.compare GE, %v, %v, TOTALORDER : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xi1>
  %r3 = stablehlo.compare EQ, %v, %v, FLOAT : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xi1>
  %r4 = stablehlo.select %p, %v, %v : tensor<i1>, tensor<2xf32>
  return %r0, %r1, %r2, %r3, %r4 : tensor<2xf32>, tensor<2xcomplex<f32>>, tensor<2xi1>, tensor<2xi1>, tensor<2xf32>
}
