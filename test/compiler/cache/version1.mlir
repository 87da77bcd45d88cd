// The source of version1.jitc. If x[0] is at least 1, y[i] = 8 * x[i] + (i is even ? i : 0).
func.func @main(%x: tensor<20xf32> {tf.aliasing_output = 0 : i32}) -> tensor<20xf32> {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %one = stablehlo.constant dense<1> : tensor<i32>
  %three = stablehlo.constant dense<3> : tensor<i32>
  %loop:2 = stablehlo.while(%i = %zero, %v = %x) : tensor<i32>, tensor<20xf32>
  cond {
    %more = stablehlo.compare LT, %i, %three : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %next = stablehlo.add %i, %one : tensor<i32>
    %twice = stablehlo.add %v, %v : tensor<20xf32>
    stablehlo.return %next, %twice : tensor<i32>, tensor<20xf32>
  }
  %head = stablehlo.slice %x [0:1] : (tensor<20xf32>) -> tensor<1xf32>
  %scalar = stablehlo.reshape %head : (tensor<1xf32>) -> tensor<f32>
  %branch = stablehlo.convert %scalar : (tensor<f32>) -> tensor<i32>
  %y = "stablehlo.case"(%branch) ({
    stablehlo.return %loop#1 : tensor<20xf32>
  }, {
    %table = stablehlo.constant dense<[0.0, 0.0, 2.0, 0.0, 4.0, 0.0, 6.0, 0.0, 8.0, 0.0, 10.0, 0.0,
                                       12.0, 0.0, 14.0, 0.0, 16.0, 0.0, 18.0, 0.0]> : tensor<20xf32>
    %sum = stablehlo.add %loop#1, %table : tensor<20xf32>
    stablehlo.return %sum : tensor<20xf32>
  }) : (tensor<i32>) -> tensor<20xf32>
  return %y : tensor<20xf32>
}
