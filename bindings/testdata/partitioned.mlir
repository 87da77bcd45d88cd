sdy.mesh @m = <["x"=2]>
func.func @main(%x: tensor<3x8xf32> {sdy.sharding = #sdy.sharding<@m, [{}, {"x"}]>}) -> tensor<3x8xf32> {
  return %x : tensor<3x8xf32>
}
