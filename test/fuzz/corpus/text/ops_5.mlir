func.func @main(%s: tensor<f32>, %v: tensor<2xf32>, %m: tensor<2x2xf32>, %one: tensor<1xi32>) -> (tensor<2x2xf32>, tensor<2xf32>, tensor<2x2xf32>, tensor<1xf32>, tensor<1xi32>, tensor<2xf64>) {
  %r0 = "stablehlo.scatter"(%m, %one, %v) <{scatter_dimension_numbers = #stablehlo.scatter<
        update_window_dims = [0], inserted_window_dims = [1], scatter_dims_to_operand_dims = [1]>,
        unique_indices = true}> ({ ^bb0(%a: tensor<f32>, %b: tensor<f32>):
  %c = stablehlo.add %a, %b : tensor<f32>
  stablehlo.return %c : tensor<f32> }) : (tensor<2x2xf32>, tensor<1xi32>, tensor<2xf32>) -> tensor<2x2xf32>
  %r1 = "stablehlo.select_and_scatter"(%v, %v, %s) <{window_dimensions = array<i64: 1>}> ({ ^bb0(%a: tensor<f32>, %b: tensor<f32>):
  %c = stablehlo.compare LT, %a, %b : (tensor<f32>, tensor<f32>) -> tensor<i1>
  stablehlo.return %c : tensor<i1> }, { ^bb0(%a: tensor<f32>, %b: tensor<f32>):
  %c = stablehlo.add %a, %b : tensor<f32>
  stablehlo.return %c : tensor<f32> })
        : (tensor<2xf32>, tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
  %r2 = "stablehlo.sort"(%m) ({ ^bb0(%a: tensor<f32>, %b: tensor<f32>):
  %c = stablehlo.compare LT, %a, %b : (tensor<f32>, tensor<f32>) -> tensor<i1>
  stablehlo.return %c : tensor<i1> }) : (tensor<2x2xf32>) -> tensor<2x2xf32>
  %r3a, %r3b = chlo.top_k(%v, k = 1) : tensor<2xf32> -> (tensor<1xf32>, tensor<1xi32>)
  %r4 = stablehlo.dot_general %m, %v, contracting_dims = [1] x [0], precision = [HIGH, HIGH],
        algorithm = <lhs_precision_type = tf32> : (tensor<2x2xf32>, tensor<2xf32>) -> tensor<2xf64>
  return %r0, %r1, %r2, %r3a, %r3b, %r4 : tensor<2x2xf32>, tensor<2xf32>, tensor<2x2xf32>, tensor<1xf32>, tensor<1xi32>, tensor<2xf64>
}
