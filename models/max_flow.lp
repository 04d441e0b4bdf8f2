maximize
 objective: +1 supply(1_2) +1 supply(1_3) +1 supply(3_2) +1 supply(5_2)
   +1 supply(6_2) +1 supply(6_3) +1 supply(7_2) +1 supply(8_2)
   +1 supply(8_3) +1 supply(9_2) +1 supply(9_3) +0 drain(0_2)
   +0 drain(0_3) +0 drain(2_2) +0 drain(2_3) +0 drain(3_3)
   +0 drain(4_2) +0 drain(4_3) +0 drain(5_3) +0 drain(7_3)
   +0 flow(0_2_1_2) +0 flow(0_2_3_2) +0 flow(0_2_4_2) +0 flow(0_3_0_2)
   +0 flow(0_3_1_3) +0 flow(0_3_3_3) +0 flow(0_3_4_3) +0 flow(1_2_2_2)
   +0 flow(1_2_8_2) +0 flow(1_3_1_2) +0 flow(1_3_2_3) +0 flow(1_3_8_3)
   +0 flow(2_2_5_2) +0 flow(2_3_2_2) +0 flow(2_3_5_3) +0 flow(3_2_5_2)
   +0 flow(3_2_8_2) +0 flow(3_3_3_2) +0 flow(3_3_5_3) +0 flow(3_3_8_3)
   +0 flow(4_2_5_2) +0 flow(4_2_6_2) +0 flow(4_3_4_2) +0 flow(4_3_5_3)
   +0 flow(4_3_6_3) +0 flow(5_2_9_2) +0 flow(5_3_5_2) +0 flow(5_3_9_3)
   +0 flow(6_2_7_2) +0 flow(6_3_6_2) +0 flow(6_3_7_3) +0 flow(7_2_8_2)
   +0 flow(7_3_7_2) +0 flow(7_3_8_3) +0 flow(8_2_9_2) +0 flow(8_3_8_2)
   +0 flow(8_3_9_3) +0 flow(9_3_9_2) +0 constant

subject to
 conservation(0_2): +1 flow(0_3_0_2) -1 drain(0_2) -1 flow(0_2_1_2) -1 flow(0_2_3_2)
   -1 flow(0_2_4_2) = 0
 conservation(0_3): -1 drain(0_3) -1 flow(0_3_0_2) -1 flow(0_3_1_3) -1 flow(0_3_3_3)
   -1 flow(0_3_4_3) = 0
 conservation(1_2): +1 supply(1_2) +1 flow(0_2_1_2) +1 flow(1_3_1_2) -1 flow(1_2_2_2)
   -1 flow(1_2_8_2) = 0
 conservation(1_3): +1 supply(1_3) +1 flow(0_3_1_3) -1 flow(1_3_1_2) -1 flow(1_3_2_3)
   -1 flow(1_3_8_3) = 0
 conservation(2_2): +1 flow(1_2_2_2) +1 flow(2_3_2_2) -1 drain(2_2) -1 flow(2_2_5_2) = 0
 conservation(2_3): +1 flow(1_3_2_3) -1 drain(2_3) -1 flow(2_3_2_2) -1 flow(2_3_5_3) = 0
 conservation(3_2): +1 supply(3_2) +1 flow(0_2_3_2) +1 flow(3_3_3_2) -1 flow(3_2_5_2)
   -1 flow(3_2_8_2) = 0
 conservation(3_3): +1 flow(0_3_3_3) -1 drain(3_3) -1 flow(3_3_3_2) -1 flow(3_3_5_3)
   -1 flow(3_3_8_3) = 0
 conservation(4_2): +1 flow(0_2_4_2) +1 flow(4_3_4_2) -1 drain(4_2) -1 flow(4_2_5_2)
   -1 flow(4_2_6_2) = 0
 conservation(4_3): +1 flow(0_3_4_3) -1 drain(4_3) -1 flow(4_3_4_2) -1 flow(4_3_5_3)
   -1 flow(4_3_6_3) = 0
 conservation(5_2): +1 supply(5_2) +1 flow(2_2_5_2) +1 flow(3_2_5_2) +1 flow(4_2_5_2)
   +1 flow(5_3_5_2) -1 flow(5_2_9_2) = 0
 conservation(5_3): +1 flow(2_3_5_3) +1 flow(3_3_5_3) +1 flow(4_3_5_3) -1 drain(5_3)
   -1 flow(5_3_5_2) -1 flow(5_3_9_3) = 0
 conservation(6_2): +1 supply(6_2) +1 flow(4_2_6_2) +1 flow(6_3_6_2) -1 flow(6_2_7_2) = 0
 conservation(6_3): +1 supply(6_3) +1 flow(4_3_6_3) -1 flow(6_3_6_2) -1 flow(6_3_7_3) = 0
 conservation(7_2): +1 supply(7_2) +1 flow(6_2_7_2) +1 flow(7_3_7_2) -1 flow(7_2_8_2) = 0
 conservation(7_3): +1 flow(6_3_7_3) -1 drain(7_3) -1 flow(7_3_7_2) -1 flow(7_3_8_3) = 0
 conservation(8_2): +1 supply(8_2) +1 flow(1_2_8_2) +1 flow(3_2_8_2) +1 flow(7_2_8_2)
   +1 flow(8_3_8_2) -1 flow(8_2_9_2) = 0
 conservation(8_3): +1 supply(8_3) +1 flow(1_3_8_3) +1 flow(3_3_8_3) +1 flow(7_3_8_3)
   -1 flow(8_3_8_2) -1 flow(8_3_9_3) = 0
 conservation(9_2): +1 supply(9_2) +1 flow(5_2_9_2) +1 flow(8_2_9_2) +1 flow(9_3_9_2) = 0
 conservation(9_3): +1 supply(9_3) +1 flow(5_3_9_3) +1 flow(8_3_9_3) -1 flow(9_3_9_2) = 0
 constant: +1 constant = 1

bounds
 0 <= supply(1_2) <= 1
 0 <= supply(1_3) <= 1
 0 <= supply(3_2) <= 1
 0 <= supply(5_2) <= 1
 0 <= supply(6_2) <= 1
 0 <= supply(6_3) <= 1
 0 <= supply(7_2) <= 1
 0 <= supply(8_2) <= 1
 0 <= supply(8_3) <= 1
 0 <= supply(9_2) <= 1
 0 <= supply(9_3) <= 1
 0 <= drain(0_2) <= 1
 0 <= drain(0_3) <= 1
 0 <= drain(2_2) <= 1
 0 <= drain(2_3) <= 1
 0 <= drain(3_3) <= 1
 0 <= drain(4_2) <= 1
 0 <= drain(4_3) <= 1
 0 <= drain(5_3) <= 1
 0 <= drain(7_3) <= 1
 0 <= flow(0_2_1_2) <= +inf
 0 <= flow(0_2_3_2) <= +inf
 0 <= flow(0_2_4_2) <= +inf
 0 <= flow(0_3_0_2) <= +inf
 0 <= flow(0_3_1_3) <= +inf
 0 <= flow(0_3_3_3) <= +inf
 0 <= flow(0_3_4_3) <= +inf
 0 <= flow(1_2_2_2) <= +inf
 0 <= flow(1_2_8_2) <= +inf
 0 <= flow(1_3_1_2) <= +inf
 0 <= flow(1_3_2_3) <= +inf
 0 <= flow(1_3_8_3) <= +inf
 0 <= flow(2_2_5_2) <= +inf
 0 <= flow(2_3_2_2) <= +inf
 0 <= flow(2_3_5_3) <= +inf
 0 <= flow(3_2_5_2) <= +inf
 0 <= flow(3_2_8_2) <= +inf
 0 <= flow(3_3_3_2) <= +inf
 0 <= flow(3_3_5_3) <= +inf
 0 <= flow(3_3_8_3) <= +inf
 0 <= flow(4_2_5_2) <= +inf
 0 <= flow(4_2_6_2) <= +inf
 0 <= flow(4_3_4_2) <= +inf
 0 <= flow(4_3_5_3) <= +inf
 0 <= flow(4_3_6_3) <= +inf
 0 <= flow(5_2_9_2) <= +inf
 0 <= flow(5_3_5_2) <= +inf
 0 <= flow(5_3_9_3) <= +inf
 0 <= flow(6_2_7_2) <= +inf
 0 <= flow(6_3_6_2) <= +inf
 0 <= flow(6_3_7_3) <= +inf
 0 <= flow(7_2_8_2) <= +inf
 0 <= flow(7_3_7_2) <= +inf
 0 <= flow(7_3_8_3) <= +inf
 0 <= flow(8_2_9_2) <= +inf
 0 <= flow(8_3_8_2) <= +inf
 0 <= flow(8_3_9_3) <= +inf
 0 <= flow(9_3_9_2) <= +inf

end
