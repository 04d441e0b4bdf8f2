\* Source Pyomo model name=isotonic_regression *\

min 
loss:
+51.0 ONE_VAR_CONSTANT
-2.0 p(0)
-6.0 p(1)
-2.0 p(2)
-4.0 p(3)
-2.0 p(4)
-4.0 p(5)
-6.0 p(6)
-4.0 p(7)
-6.0 p(8)
-6.0 p(9)
+ [
+2 p(0) ^ 2
+2 p(1) ^ 2
+2 p(2) ^ 2
+2 p(3) ^ 2
+2 p(4) ^ 2
+2 p(5) ^ 2
+2 p(6) ^ 2
+2 p(7) ^ 2
+2 p(8) ^ 2
+2 p(9) ^ 2
] / 2

s.t.

c_u_monotone(1_0)_:
+1 p(0)
-1 p(1)
<= 0

c_u_monotone(2_1)_:
+1 p(1)
-1 p(2)
<= 0

c_u_monotone(3_0)_:
+1 p(0)
-1 p(3)
<= 0

c_u_monotone(4_0)_:
+1 p(0)
-1 p(4)
<= 0

c_u_monotone(5_2)_:
+1 p(2)
-1 p(5)
<= 0

c_u_monotone(5_3)_:
+1 p(3)
-1 p(5)
<= 0

c_u_monotone(5_4)_:
+1 p(4)
-1 p(5)
<= 0

c_u_monotone(6_4)_:
+1 p(4)
-1 p(6)
<= 0

c_u_monotone(7_6)_:
+1 p(6)
-1 p(7)
<= 0

c_u_monotone(8_1)_:
+1 p(1)
-1 p(8)
<= 0

c_u_monotone(8_3)_:
+1 p(3)
-1 p(8)
<= 0

c_u_monotone(8_7)_:
+1 p(7)
-1 p(8)
<= 0

c_u_monotone(9_5)_:
+1 p(5)
-1 p(9)
<= 0

c_u_monotone(9_8)_:
+1 p(8)
-1 p(9)
<= 0

bounds
   1 <= ONE_VAR_CONSTANT <= 1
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
