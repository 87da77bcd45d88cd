func.func @main(%x: tensor<?x2xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : i32
  %rows = tensor.dim %x, %c0 : tensor<?x2xf32>
  %narrow = arith.index_cast %rows : index to i32
  %count = arith.muli %narrow, %c2 : i32
  %some = arith.cmpi sge, %count, %c2 : i32
  cf.assert %some, "no rows"
  %size = tensor.from_elements %count : tensor<1xi32>
  %shape = shape.shape_of %x : tensor<?x2xf32> -> tensor<2xindex>
  %table = stablehlo.constant sparse<[[0, 1]], [5.0]> : tensor<1x2xf32>
  %other = shape.const_shape [1, 2] : tensor<2xindex>
  %fit = shape.cstr_broadcastable %shape, %other : tensor<2xindex>, tensor<2xindex>
  %wide = shape.assuming %fit -> (tensor<?x2xf32>) {
    %both = shape.broadcast %shape, %other : tensor<2xindex>, tensor<2xindex> -> tensor<2xindex>
    %0 = stablehlo.dynamic_broadcast_in_dim %table, %both, dims = [0, 1] : (tensor<1x2xf32>, tensor<2xindex>) -> tensor<?x2xf32>
    shape.assuming_yield %0 : tensor<?x2xf32>
  }
  %flat = tensor.reshape %wide(%size) : (tensor<?x2xf32>, tensor<1xi32>) -> tensor<?xf32>
  return %flat : tensor<?xf32>
}
