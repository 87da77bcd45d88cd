// A constant that is broadcast along a dimension of size 1, and read at constant indices.
module {
  func.func public @main() -> tensor<2x1x4xf32> {
    %0 = stablehlo.constant dense<-7> : tensor<i64>
    %1 = stablehlo.constant dense<5> : tensor<i64>
    %2 = stablehlo.constant dense<[[[2.0, 1.0, 1.0, 1.0]], [[1.0, 0.0, 0.0, 0.0]]]> : tensor<2x1x4xf32>
    %3:3 = "stablehlo.optimization_barrier"(%0, %1, %2) : (tensor<i64>, tensor<i64>, tensor<2x1x4xf32>) -> (tensor<i64>, tensor<i64>, tensor<2x1x4xf32>)
    %4:3 = "stablehlo.while"(%3#1, %3#0, %3#2) ({
    ^bb0(%arg0: tensor<i64>, %arg1: tensor<i64>, %arg2: tensor<2x1x4xf32>):
      %5 = stablehlo.compare GT, %arg0, %arg1 : (tensor<i64>, tensor<i64>) -> tensor<i1>
      stablehlo.return %5 : tensor<i1>
    }, {
    ^bb0(%arg3: tensor<i64>, %arg4: tensor<i64>, %arg5: tensor<2x1x4xf32>):
      %6 = stablehlo.constant dense<[[[-1.7329668, 1.2128295, -0.5672568, 1.4375151]]]> : tensor<1x1x4xf32>
      %7 = stablehlo.broadcast_in_dim %6, dims = [0, 1, 2] : (tensor<1x1x4xf32>) -> tensor<2x1x4xf32>
      %8 = stablehlo.constant dense<-3> : tensor<i64>
      %9 = stablehlo.add %arg3, %8 : tensor<i64>
      stablehlo.return %9, %arg4, %7 : tensor<i64>, tensor<i64>, tensor<2x1x4xf32>
    }) : (tensor<i64>, tensor<i64>, tensor<2x1x4xf32>) -> (tensor<i64>, tensor<i64>, tensor<2x1x4xf32>)
    return %4#2 : tensor<2x1x4xf32>
  }
}
