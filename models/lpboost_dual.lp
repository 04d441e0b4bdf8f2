\* Source Pyomo model name=lpboost_dual *\

min 
loss:
+1 beta

s.t.

c_e_normalised_:
+0.5 q(0)
+0.5 q(1)
+0.5 q(2)
+0.5 q(3)
+0.5 q(4)
+0.5 q(5)
+0.5 q(6)
+0.5 q(7)
+0.5 q(8)
+0.5 q(9)
= 1

c_u_edge(0)_:
-1 beta
-1.0 q(3)
-1.0 q(4)
-1.0 q(5)
-1.0 q(6)
-1.0 q(7)
+1 q(8)
+1 q(9)
<= 0

c_u_edge(1)_:
-1 beta
-1.0 q(5)
-1.0 q(6)
-1.0 q(7)
+1 q(8)
+1 q(9)
<= 0

c_u_edge(2)_:
-1 beta
+1 q(8)
+1 q(9)
<= 0

c_u_edge(3)_:
-1 beta
-1.0 q(1)
-1.0 q(2)
-1.0 q(3)
-1.0 q(5)
-1.0 q(7)
+1 q(8)
+1 q(9)
<= 0

c_u_edge(4)_:
-1 beta
-1.0 q(2)
-1.0 q(5)
+1 q(8)
+1 q(9)
<= 0

c_u_edge(5)_:
-1 beta
-1.0 q(5)
+1 q(9)
<= 0

c_u_edge(6)_:
-1 beta
+1 q(0)
+1 q(1)
+1 q(2)
<= 0

c_u_edge(7)_:
-1 beta
+1 q(0)
+1 q(1)
+1 q(2)
+1 q(3)
+1 q(4)
<= 0

c_u_edge(8)_:
-1 beta
+1 q(0)
+1 q(1)
+1 q(2)
+1 q(3)
+1 q(4)
+1 q(5)
+1 q(6)
+1 q(7)
<= 0

c_u_edge(9)_:
-1 beta
+1 q(0)
+1 q(4)
+1 q(6)
<= 0

c_u_edge(10)_:
-1 beta
+1 q(0)
+1 q(1)
+1 q(3)
+1 q(4)
+1 q(6)
+1 q(7)
<= 0

c_u_edge(11)_:
-1 beta
+1 q(0)
+1 q(1)
+1 q(2)
+1 q(3)
+1 q(4)
+1 q(6)
+1 q(7)
-1.0 q(8)
<= 0

bounds
   -inf <= beta <= +inf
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
end
