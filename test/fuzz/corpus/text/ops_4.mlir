func.func @main(%s: tensor<f32>, %v: tensor<2xf32>, %m: tensor<2x2xf32>, %x: tensor<1x4x1xf32>) -> (tensor<2x2xf32>, tensor<1x2x0xf32>, tensor<2x2xf32>, tensor<2xf32>, tensor<4xf32>) {
  %r0 = stablehlo.reverse %m, dims = [1] : tensor<2x2xf32>
  %r1 = stablehlo.slice %x [0:1, 1:4:2, 0:0] : (tensor<1x4x1xf32>) -> tensor<1x2x0xf32>
  %r2 = stablehlo.transpose %m, dims = [1, 0] : (tensor<2x2xf32>) -> tensor<2x2xf32>
  %r3 = stablehlo.reduce(%m init: %s) applies stablehlo.add across dimensions = [1] : (tensor<2x2xf32>, tensor<f32>) -> tensor<2xf32>
  %r4 = "stablehlo.reduce_window"(%v, %s) <{window_dimensions = array<i64: 2>,
        padding = dense<[[1, 2]]> : tensor<1x2xi64>}> ({ ^bb0(%a: tensor<f32>, %b: tensor<f32>):
  %c = stablehlo.add %a, %b : tensor<f32>
  stablehlo.return %c : tensor<f32> }) : (tensor<2xf32>, tensor<f32>) -> tensor<4xf32>
  return %r0, %r1, %r2, %r3, %r4 : tensor<2x2xf32>, tensor<1x2x0xf32>, tensor<2x2xf32>, tensor<2xf32>, tensor<4xf32>
}
