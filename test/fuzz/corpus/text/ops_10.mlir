func.func @main(%i: tensor<i32>, %p: tensor<i1>, %n: tensor<2xi32>, %one: tensor<1xi32>, %d: tensor<?xf32>) -> (tensor<?x2xf32>, tensor<?xf32>, tensor<?xi32>, tensor<?xf32>) {
  %r0 = stablehlo.dynamic_reshape %d, %n : (tensor<?xf32>, tensor<2xi32>) -> tensor<?x2xf32>
  %r1a, %r1b = stablehlo.custom_call @stablehlo.dynamic_top_k(%d, %i) : (tensor<?xf32>, tensor<i32>) -> (tensor<?xf32>, tensor<?xi32>)
  %r2 = stablehlo.real_dynamic_slice %d, %one, %one, %one : (tensor<?xf32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<?xf32>
  stablehlo.custom_call @shape_assertion(%p, %i) {error_message = "\"{0}\"\0A\\"} : (tensor<i1>, tensor<i32>) -> ()
  return %r0, %r1a, %r1b, %r2 : tensor<?x2xf32>, tensor<?xf32>, tensor<?xi32>, tensor<?xf32>
}
