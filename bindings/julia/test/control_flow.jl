# Loops and branches give the same results traced as they do in plain Julia.

using Jitc: branch, for_loop, while_loop

function heat(u, rate, steps)
    return for_loop(1:steps, (; u, total = 0)) do i, (; u, total)
        u[2:(end - 1)] .+= rate .* diff(diff(u))
        (; u, total = total + i * u[2])
    end
end

function collatz_steps(n)
    advance((n, steps)) = (branch(iseven(n), () -> n ÷ 2, () -> 3n + 1), steps + 1)
    return last(while_loop(((n, _),) -> n != 1, advance, (n, 0); limit = 200))
end

nested_sums(m) = for_loop((j, s) -> for_loop((i, s) -> s + m[i, j] * j, j:-2:1, s), axes(m, 2), 0)

@testset "loops and branches use outer values" begin
    u = [0.0, 1, 4, 1, 0]
    @test close_to(jit(heat)(u, 0.25, 7), heat(u, 0.25, 7)) && u == [0, 1, 4, 1, 0]
    @test jit(heat; device = INTERPRETER)(u, 0.25, 0) == (; u, total = 0)
    @test jit(collatz_steps)(27) == collatz_steps(27) == 111
    for varying in ((), [(1, 1), (1, 2)])
        @test jit(nested_sums; device = INTERPRETER, varying)(numbers(4, 4)) == nested_sums(numbers(4, 4))
    end
    choose = jit((x, c) -> branch(c, () -> (x, 1), () -> (x ./ 2, sum(x))); device = INTERPRETER)
    @test (choose([2, 4], true), choose([2, 4], false)) == (([2, 4], 1), ([1, 2], 6))
    @test jit(n -> foldl(((a, b), _) -> (b, a + b), 1:n; init = (0, 1)); device = INTERPRETER)(10) == (55, 89)
end

@testset "mistakes in loops and branches are errors" begin
    x = ones(3)
    @test_throws "limit" collatz_steps(77031)
    @test_throws JitcError jit(collatz_steps; device = INTERPRETER)(77031)
    @test_throws "copy it first" jit(x -> for_loop((i, s) -> (x[i] = 0; s), 1:3, 0))(x)
    @test_throws DimensionMismatch jit(x -> for_loop((_, x) -> [x; x], 1:3, x))(x)
    @test_throws "laid out" jit(x -> for_loop((_, s) -> (; b = s.a), 1:3, (; a = x)))(x)
    @test_throws "one Bool" jit(x -> while_loop(x -> x .> 0, -, x))(x)
    @test_throws "outside the function, loop or branch" jit(x -> (y = x; for_loop((_, s) -> (y = 2x; s), 1:3, 0); y))(x)
end
