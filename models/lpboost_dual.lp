minimize
 objective: +0 q(0) +0 q(1) +0 q(2) +0 q(3)
   +0 q(4) +0 q(5) +0 q(6) +0 q(7)
   +0 q(8) +0 q(9) +1 beta +0 constant

subject to
 normalised: +0.5 q(0) +0.5 q(1) +0.5 q(2) +0.5 q(3)
   +0.5 q(4) +0.5 q(5) +0.5 q(6) +0.5 q(7)
   +0.5 q(8) +0.5 q(9) = 1
 edge(0): -1 q(3) -1 q(4) -1 q(5) -1 q(6)
   -1 q(7) +1 q(8) +1 q(9) -1 beta <= 0
 edge(1): -1 q(5) -1 q(6) -1 q(7) +1 q(8)
   +1 q(9) -1 beta <= 0
 edge(2): +1 q(8) +1 q(9) -1 beta <= 0
 edge(3): -1 q(1) -1 q(2) -1 q(3) -1 q(5)
   -1 q(7) +1 q(8) +1 q(9) -1 beta <= 0
 edge(4): -1 q(2) -1 q(5) +1 q(8) +1 q(9)
   -1 beta <= 0
 edge(5): -1 q(5) +1 q(9) -1 beta <= 0
 edge(6): +1 q(0) +1 q(1) +1 q(2) -1 beta <= 0
 edge(7): +1 q(0) +1 q(1) +1 q(2) +1 q(3)
   +1 q(4) -1 beta <= 0
 edge(8): +1 q(0) +1 q(1) +1 q(2) +1 q(3)
   +1 q(4) +1 q(5) +1 q(6) +1 q(7)
   -1 beta <= 0
 edge(9): +1 q(0) +1 q(4) +1 q(6) -1 beta <= 0
 edge(10): +1 q(0) +1 q(1) +1 q(3) +1 q(4)
   +1 q(6) +1 q(7) -1 beta <= 0
 edge(11): +1 q(0) +1 q(1) +1 q(2) +1 q(3)
   +1 q(4) +1 q(6) +1 q(7) -1 q(8)
   -1 beta <= 0
 constant: +1 constant = 1

bounds
 0.004 <= q(0) <= +inf
 0.004 <= q(1) <= +inf
 0.004 <= q(2) <= +inf
 0.004 <= q(3) <= +inf
 0.004 <= q(4) <= +inf
 0.004 <= q(5) <= +inf
 0.004 <= q(6) <= +inf
 0.004 <= q(7) <= +inf
 0.004 <= q(8) <= +inf
 0.004 <= q(9) <= +inf
 -inf <= beta <= +inf

end
