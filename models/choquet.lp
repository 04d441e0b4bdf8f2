minimize
 objective: +0 w(0) +0 w(1) +0 w(2) +0 w(3)
   +0 theta(2) +0 theta(3) +1 over(0_2) +1 over(0_3)
   +1 over(2_2) +1 over(2_3) +1 over(3_3) +1 over(4_2)
   +1 over(4_3) +1 over(5_3) +1 over(7_3) +1 under(1_2)
   +1 under(1_3) +1 under(3_2) +1 under(5_2) +1 under(6_2)
   +1 under(6_3) +1 under(7_2) +1 under(8_2) +1 under(8_3)
   +1 under(9_2) +1 under(9_3) +0 constant

subject to
 below(0_2): +0.05 w(0) +0.05 w(1) +0.05 w(2) +0.05 w(3)
   -1 over(0_2) -1 theta(2) <= -1
 below(0_3): +0.05 w(0) +0.05 w(1) +0.05 w(2) +0.05 w(3)
   -1 over(0_3) -1 theta(3) <= -1
 below(2_2): +0.25 w(0) +0.75 w(1) +0.25 w(2) +0.75 w(3)
   -1 over(2_2) -1 theta(2) <= -1
 below(2_3): +0.25 w(0) +0.75 w(1) +0.25 w(2) +0.75 w(3)
   -1 over(2_3) -1 theta(3) <= -1
 below(3_3): +0.35 w(0) +0.45 w(1) +0.35 w(2) +0.45 w(3)
   -1 over(3_3) -1 theta(3) <= -1
 below(4_2): +0.45 w(0) +0.15 w(1) +0.15 w(2) +0.45 w(3)
   -1 over(4_2) -1 theta(2) <= -1
 below(4_3): +0.45 w(0) +0.15 w(1) +0.15 w(2) +0.45 w(3)
   -1 over(4_3) -1 theta(3) <= -1
 below(5_3): +0.55 w(0) +0.85 w(1) +0.55 w(2) +0.85 w(3)
   -1 over(5_3) -1 theta(3) <= -1
 below(7_3): +0.75 w(0) +0.35 w(1) +0.35 w(2) +0.75 w(3)
   -1 over(7_3) -1 theta(3) <= -1
 above(1_2): +1 theta(2) -0.15 w(0) -0.55 w(1) -0.15 w(2)
   -0.55 w(3) -1 under(1_2) <= -1
 above(1_3): +1 theta(3) -0.15 w(0) -0.55 w(1) -0.15 w(2)
   -0.55 w(3) -1 under(1_3) <= -1
 above(3_2): +1 theta(2) -0.35 w(0) -0.45 w(1) -0.35 w(2)
   -0.45 w(3) -1 under(3_2) <= -1
 above(5_2): +1 theta(2) -0.55 w(0) -0.85 w(1) -0.55 w(2)
   -0.85 w(3) -1 under(5_2) <= -1
 above(6_2): +1 theta(2) -0.65 w(0) -0.25 w(1) -0.25 w(2)
   -0.65 w(3) -1 under(6_2) <= -1
 above(6_3): +1 theta(3) -0.65 w(0) -0.25 w(1) -0.25 w(2)
   -0.65 w(3) -1 under(6_3) <= -1
 above(7_2): +1 theta(2) -0.75 w(0) -0.35 w(1) -0.35 w(2)
   -0.75 w(3) -1 under(7_2) <= -1
 above(8_2): +1 theta(2) -0.85 w(0) -0.65 w(1) -0.65 w(2)
   -0.85 w(3) -1 under(8_2) <= -1
 above(8_3): +1 theta(3) -0.85 w(0) -0.65 w(1) -0.65 w(2)
   -0.85 w(3) -1 under(8_3) <= -1
 above(9_2): +1 theta(2) -0.95 w(0) -0.95 w(1) -0.95 w(2)
   -0.95 w(3) -1 under(9_2) <= -1
 above(9_3): +1 theta(3) -0.95 w(0) -0.95 w(1) -0.95 w(2)
   -0.95 w(3) -1 under(9_3) <= -1
 ordered(3): +1 theta(2) -1 theta(3) <= 0
 not_flat: +0.30357142857142855 w(0) +0.21428571428571427 w(1) +0.2654761904761904 w(2) +0.2523809523809524 w(3) >= 0.15178571428571427
 constant: +1 constant = 1

bounds
 0 <= w(0) <= +inf
 0 <= w(1) <= +inf
 0 <= w(2) <= +inf
 0 <= w(3) <= +inf
 -inf <= theta(2) <= +inf
 -inf <= theta(3) <= +inf
 0 <= over(0_2) <= +inf
 0 <= over(0_3) <= +inf
 0 <= over(2_2) <= +inf
 0 <= over(2_3) <= +inf
 0 <= over(3_3) <= +inf
 0 <= over(4_2) <= +inf
 0 <= over(4_3) <= +inf
 0 <= over(5_3) <= +inf
 0 <= over(7_3) <= +inf
 0 <= under(1_2) <= +inf
 0 <= under(1_3) <= +inf
 0 <= under(3_2) <= +inf
 0 <= under(5_2) <= +inf
 0 <= under(6_2) <= +inf
 0 <= under(6_3) <= +inf
 0 <= under(7_2) <= +inf
 0 <= under(8_2) <= +inf
 0 <= under(8_3) <= +inf
 0 <= under(9_2) <= +inf
 0 <= under(9_3) <= +inf

end
