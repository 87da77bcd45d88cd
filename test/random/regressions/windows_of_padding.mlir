// Windows over an empty array, with an initial value that is no identity.
module {
  func.func public @main() -> tensor<2xi32> {
    %0 = stablehlo.constant dense<1> : tensor<i32>
    %1 = stablehlo.constant dense<1> : tensor<i32>
    %2 = stablehlo.constant dense<> : tensor<0xi32>
    %3 = stablehlo.constant dense<> : tensor<0xi32>
    %4:4 = "stablehlo.optimization_barrier"(%0, %1, %2, %3) : (tensor<i32>, tensor<i32>, tensor<0xi32>, tensor<0xi32>) -> (tensor<i32>, tensor<i32>, tensor<0xi32>, tensor<0xi32>)
    %5:2 = "stablehlo.reduce_window"(%4#3, %4#2, %4#1, %4#0) ({
    ^bb0(%arg0: tensor<i32>, %arg1: tensor<i32>, %arg2: tensor<i32>, %arg3: tensor<i32>):
      %6 = stablehlo.multiply %arg0, %arg2 : tensor<i32>
      %7 = stablehlo.add %arg1, %arg3 : tensor<i32>
      stablehlo.return %6, %7 : tensor<i32>, tensor<i32>
    }) {window_dimensions = array<i64: 1>, window_strides = array<i64: 1>, base_dilations = array<i64: 1>, window_dilations = array<i64: 1>, padding = dense<1> : tensor<1x2xi64>} : (tensor<0xi32>, tensor<0xi32>, tensor<i32>, tensor<i32>) -> (tensor<2xi32>, tensor<2xi32>)
    return %5#1 : tensor<2xi32>
  }
}
