func.func @main(%s: tensor<f32>, %i: tensor<i32>, %p: tensor<i1>, %v: tensor<2xf32>, %m: tensor<2x2xf32>) -> (tensor<2x2xf32>, tensor<f32>, tensor<f32>, tensor<2xf32>) {
  %r0 = "stablehlo.triangular_solve"(%m, %m) {left_side = true, lower = false, unit_diagonal = true,
        transpose_a = #stablehlo<transpose ADJOINT>} : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  %r1 = call @add(%s, %s) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  %r2 = "stablehlo.case"(%i) ({ stablehlo.return %s : tensor<f32> }) : (tensor<i32>) -> tensor<f32>
  "stablehlo.if"(%p) ({ stablehlo.return }, { stablehlo.return }) : (tensor<i1>) -> ()
  %r4 = "stablehlo.map"(%v, %v) ({ ^bb0(%a: tensor<f32>, %b: tensor<f32>):
  %c = stablehlo.add %a, %b : tensor<f32>
  stablehlo.return %c : tensor<f32> }) {dimensions = array<i64: 0>} : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return %r0, %r1, %r2, %r4 : tensor<2x2xf32>, tensor<f32>, tensor<f32>, tensor<2xf32>
}
func.func private @add(%a: tensor<f32>, %b: tensor<f32>) -> tensor<f32> {
  %c = stablehlo.add %a, %b : tensor<f32>
  return %c : tensor<f32>
}
