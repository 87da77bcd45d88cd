func.func @main(%s: tensor<f32>, %v: tensor<2xf32>, %pad: tensor<1x2xi32>, %one: tensor<1xi32>, %d: tensor<?xf32>) -> (tensor<?xf32>, tensor<?xf32>, tensor<?xf32>, tensor<?xf32>, tensor<3xi8>, tensor<f64>) {
  %r0 = "stablehlo.dynamic_gather"(%d, %one, %one) {dimension_numbers = #stablehlo.gather<
        offset_dims = [0], start_index_map = [0]>} : (tensor<?xf32>, tensor<1xi32>, tensor<1xi32>) -> tensor<?xf32>
  %r1 = stablehlo.dynamic_iota %one, dim = 0 : (tensor<1xi32>) -> tensor<?xf32>
  %r2 = stablehlo.dynamic_pad %d, %s, %one, %one, %one : (tensor<?xf32>, tensor<f32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<?xf32>
  %r3 = stablehlo.custom_call @stablehlo.dynamic_reduce_window(%d, %s, %one, %one, %one, %one, %pad)
        {called_computations = [@add]}
        : (tensor<?xf32>, tensor<f32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1x2xi32>) -> tensor<?xf32>
  %r4a, %r4b = stablehlo.custom_call @host(%v) {backend_config = "a\00b"} : (tensor<2xf32>) -> (tensor<3xi8>, tensor<f64>)
  return %r0, %r1, %r2, %r3, %r4a, %r4b : tensor<?xf32>, tensor<?xf32>, tensor<?xf32>, tensor<?xf32>, tensor<3xi8>, tensor<f64>
}
func.func private @add(%a: tensor<f32>, %b: tensor<f32>) -> tensor<f32> {
  %c = stablehlo.add %a, %b : tensor<f32>
  return %c : tensor<f32>
}
