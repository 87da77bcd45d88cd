func.func @main(%x: tensor<2x3xf32>, %i: tensor<2xf32>, %w: tensor<2x3x2xf32>, %g: tensor<2xi32>)
    -> (tensor<2x3xf32>, tensor<2xf32>, tensor<2x2xf32>, tensor<2xi32>, tensor<2xf32>, tensor<2x2xf32>) {
  %0:2 = chlo.scan(%x) inits (%i) dimension=1 attributes {is_associative = true, is_reverse = true} {
  ^bb0(%a: tensor<2xf32>, %c: tensor<2xf32>):
    %s = mhlo.add %a, %c : tensor<2xf32>
    stablehlo.return %c, %s : tensor<2xf32>, tensor<2xf32>
  } : (tensor<2x3xf32>, tensor<2xf32>) -> (tensor<2x3xf32>, tensor<2xf32>)
  %zero = stablehlo.constant sparse<> : tensor<f32>
  %1:2 = chlo.scan(%i) inits (%zero) dimension=0 {
  ^bb0(%a: tensor<f32>, %c: tensor<f32>):
    %none = shape.const_shape [] : tensor<0xindex>
    %r = stablehlo.rng %c, %a, %none, distribution = UNIFORM : (tensor<f32>, tensor<f32>, tensor<0xindex>) -> tensor<f32>
    stablehlo.return %r, %r : tensor<f32>, tensor<f32>
  } : (tensor<2xf32>, tensor<f32>) -> (tensor<2xf32>, tensor<f32>)
  %2 = "chlo.ragged_dot"(%x, %w, %g) {ragged_dot_dimension_numbers = #chlo.ragged_dot<
      lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [1], lhs_ragged_dimensions = [0],
      rhs_group_dimensions = [0]>} : (tensor<2x3xf32>, tensor<2x3x2xf32>, tensor<2xi32>) -> tensor<2x2xf32>
  %3 = chlo.mulhi %g, %g : tensor<2xi32>, tensor<2xi32> -> tensor<2xi32>
  %4 = stablehlo.unary_einsum %w, config = "a...a->a" : (tensor<2x3x2xf32>) -> tensor<2xf32>
  %5 = "stablehlo.torch_index_select"(%x, %g) {dim = 1, batch_dims = 0} : (tensor<2x3xf32>, tensor<2xi32>) -> tensor<2x2xf32>
  return %0#0, %1#0, %2, %3, %4, %5 : tensor<2x3xf32>, tensor<2xf32>, tensor<2x2xf32>, tensor<2xi32>, tensor<2xf32>, tensor<2x2xf32>
}
