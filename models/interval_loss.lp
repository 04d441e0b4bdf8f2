minimize
 objective: -0.4 l(1_2) -0.4 l(1_3) +0.6 l(2_2) +0.6 l(2_3)
   +0.6 l(5_3) -0.4 l(6_3) +0.6 l(7_3) -0.6 u(1_2)
   -0.6 u(1_3) +0.4 u(2_2) +0.4 u(2_3) +0.4 u(5_3)
   -0.6 u(6_3) +0.4 u(7_3) +3 constant

subject to
 monotone_lower(2_1_2): +1 l(1_2) -1 l(2_2) <= 0
 monotone_lower(2_1_3): +1 l(1_3) -1 l(2_3) <= 0
 monotone_lower(5_2_3): +1 l(2_3) -1 l(5_3) <= 0
 monotone_lower(7_6_3): +1 l(6_3) -1 l(7_3) <= 0
 monotone_upper(2_1_2): +1 u(1_2) -1 u(2_2) <= 0
 monotone_upper(2_1_3): +1 u(1_3) -1 u(2_3) <= 0
 monotone_upper(5_2_3): +1 u(2_3) -1 u(5_3) <= 0
 monotone_upper(7_6_3): +1 u(6_3) -1 u(7_3) <= 0
 nested_lower(1_2): +1 l(1_3) -1 l(1_2) <= 0
 nested_lower(2_2): +1 l(2_3) -1 l(2_2) <= 0
 nested_upper(1_2): +1 u(1_3) -1 u(1_2) <= 0
 nested_upper(2_2): +1 u(2_3) -1 u(2_2) <= 0
 ordered_ends(1_2): +1 l(1_2) -1 u(1_2) <= 0
 ordered_ends(1_3): +1 l(1_3) -1 u(1_3) <= 0
 ordered_ends(2_2): +1 l(2_2) -1 u(2_2) <= 0
 ordered_ends(2_3): +1 l(2_3) -1 u(2_3) <= 0
 ordered_ends(5_3): +1 l(5_3) -1 u(5_3) <= 0
 ordered_ends(6_3): +1 l(6_3) -1 u(6_3) <= 0
 ordered_ends(7_3): +1 l(7_3) -1 u(7_3) <= 0
 constant: +1 constant = 1

bounds
 0 <= l(1_2) <= 1
 0 <= l(1_3) <= 1
 0 <= l(2_2) <= 1
 0 <= l(2_3) <= 1
 0 <= l(5_3) <= 1
 0 <= l(6_3) <= 1
 0 <= l(7_3) <= 1
 0 <= u(1_2) <= 1
 0 <= u(1_3) <= 1
 0 <= u(2_2) <= 1
 0 <= u(2_3) <= 1
 0 <= u(5_3) <= 1
 0 <= u(6_3) <= 1
 0 <= u(7_3) <= 1

end
