!pair = tuple<tensor<2xi1>, tuple<tensor<bf16>>>
#loc = loc("model.py":3:4)
module @jit_f attributes {mhlo.num_replicas = 1 : i32} {
  sdy.mesh @mesh = <["a"=1]>
  func.func public @main(%t: !pair loc("t"), %x: tensor<2x2xf32> {tf.aliasing_output = 1 : i32} loc(#loc))
      -> (tensor<2xi1>, tensor<2x2xf32> {jax.result_info = "out"}) {
    %0 = stablehlo.get_tuple_element %t[0] : (!pair) -> tensor<2xi1> // A comment.
    %1 = stablehlo.constant dense_resource<weights> : tensor<2xf32>
    %2 = chlo.broadcast_add %x, %1 : (tensor<2x2xf32>, tensor<2xf32>) -> tensor<2x2xf32>
    %3 = stablehlo.einsum %2, %x, config = "ab,bc->ac" : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
    %4 = sdy.sharding_constraint %3 <@mesh, [{}, {}]> : tensor<2x2xf32>
    %5 = stablehlo.constant dense<"0x02"> : tensor<2xi1>
    %6 = stablehlo.xor %0, %5 : tensor<2xi1> loc(callsite("f" at #loc))
    return %6, %4 : tensor<2xi1>, tensor<2x2xf32>
  }
}
{-# dialect_resources: { builtin: { weights: "0x040000000000803F00000040" } } #-}
