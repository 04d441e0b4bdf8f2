minimize
 objective: -2 p(0) -6 p(1) -2 p(2) -4 p(3)
   -2 p(4) -4 p(5) -6 p(6) -4 p(7)
   -6 p(8) -6 p(9) +51 constant
   + [ +2 p(0) ^ 2 +2 p(1) ^ 2 +2 p(2) ^ 2 +2 p(3) ^ 2
   +2 p(4) ^ 2 +2 p(5) ^ 2 +2 p(6) ^ 2 +2 p(7) ^ 2
   +2 p(8) ^ 2 +2 p(9) ^ 2 ] / 2

subject to
 monotone(1_0): +1 p(0) -1 p(1) <= 0
 monotone(2_1): +1 p(1) -1 p(2) <= 0
 monotone(3_0): +1 p(0) -1 p(3) <= 0
 monotone(4_0): +1 p(0) -1 p(4) <= 0
 monotone(5_2): +1 p(2) -1 p(5) <= 0
 monotone(5_3): +1 p(3) -1 p(5) <= 0
 monotone(5_4): +1 p(4) -1 p(5) <= 0
 monotone(6_4): +1 p(4) -1 p(6) <= 0
 monotone(7_6): +1 p(6) -1 p(7) <= 0
 monotone(8_1): +1 p(1) -1 p(8) <= 0
 monotone(8_3): +1 p(3) -1 p(8) <= 0
 monotone(8_7): +1 p(7) -1 p(8) <= 0
 monotone(9_5): +1 p(5) -1 p(9) <= 0
 monotone(9_8): +1 p(8) -1 p(9) <= 0
 constant: +1 constant = 1

bounds
 -inf <= p(0) <= +inf
 -inf <= p(1) <= +inf
 -inf <= p(2) <= +inf
 -inf <= p(3) <= +inf
 -inf <= p(4) <= +inf
 -inf <= p(5) <= +inf
 -inf <= p(6) <= +inf
 -inf <= p(7) <= +inf
 -inf <= p(8) <= +inf
 -inf <= p(9) <= +inf

end
