\* Source Pyomo model name=monoopt *\

min 
loss:
+1 tangent_cuts_term(0)
+1 tangent_cuts_term(1)
+1 tangent_cuts_term(2)
+1 tangent_cuts_term(3)
+1 tangent_cuts_term(4)

s.t.

c_u_monotone(2_1_2)_:
+1 q(1_2)
-1 q(2_2)
<= 0

c_u_monotone(2_1_3)_:
+1 q(1_3)
-1 q(2_3)
<= 0

c_u_monotone(5_2_3)_:
+1 q(2_3)
-1 q(5_3)
<= 0

c_u_monotone(7_6_3)_:
+1 q(6_3)
-1 q(7_3)
<= 0

c_u_nested(1_2)_:
-1 q(1_2)
+1 q(1_3)
<= 0

c_u_nested(2_2)_:
-1 q(2_2)
+1 q(2_3)
<= 0

c_l_tangent_cuts_tangent(0)_:
+1 tangent_cuts_term(0)
+3.015322746815457 q(1_3)
>= 2.1037068714866596

c_l_tangent_cuts_tangent(1)_:
+1 tangent_cuts_term(0)
+3.007348567423737 q(1_3)
>= 2.1010588159527046

c_l_tangent_cuts_tangent(2)_:
+1 tangent_cuts_term(0)
+2.9994164530613685 q(1_3)
>= 2.098417754101277

c_l_tangent_cuts_tangent(3)_:
+1 tangent_cuts_term(0)
+2.9277466477510807 q(1_3)
>= 2.0742330649479355

c_l_tangent_cuts_tangent(4)_:
+1 tangent_cuts_term(1)
-1.5407742941599378 q(2_2)
>= -0.10848921567459974

c_l_tangent_cuts_tangent(5)_:
+1 tangent_cuts_term(1)
-1.5009778286765452 q(2_2)
>= -0.09486104716925964

c_l_tangent_cuts_tangent(6)_:
+1 tangent_cuts_term(1)
-1.4985843228956215 q(2_2)
>= -0.09406344516894116

c_l_tangent_cuts_tangent(7)_:
+1 tangent_cuts_term(1)
-1.4961984384784845 q(2_2)
>= -0.0932709216811396

c_l_tangent_cuts_tangent(8)_:
+1 tangent_cuts_term(2)
-1.5407742941599378 q(5_3)
>= -0.10848921567459974

c_l_tangent_cuts_tangent(9)_:
+1 tangent_cuts_term(2)
-1.5009778286765452 q(5_3)
>= -0.09486104716925964

c_l_tangent_cuts_tangent(10)_:
+1 tangent_cuts_term(2)
-1.4985843228956215 q(5_3)
>= -0.09406344516894116

c_l_tangent_cuts_tangent(11)_:
+1 tangent_cuts_term(2)
-1.4961984384784845 q(5_3)
>= -0.0932709216811396

c_l_tangent_cuts_tangent(12)_:
+1 tangent_cuts_term(3)
+2.0064817300900804 q(6_3)
>= 1.6963828053208485

c_l_tangent_cuts_tangent(13)_:
+1 tangent_cuts_term(3)
+2.003235621938021 q(6_3)
>= 1.6947636842825187

c_l_tangent_cuts_tangent(14)_:
+1 tangent_cuts_term(3)
+2.0 q(6_3)
>= 1.6931471805599454

c_l_tangent_cuts_tangent(15)_:
+1 tangent_cuts_term(3)
+1.3333333333333333 q(6_3)
>= 1.2876820724517808

c_l_tangent_cuts_tangent(16)_:
+1 tangent_cuts_term(4)
-3.3333333333333335 q(7_3)
>= -1.1293605290073974

c_l_tangent_cuts_tangent(17)_:
+1 tangent_cuts_term(4)
-2.0 q(7_3)
>= -0.3068528194400547

c_l_tangent_cuts_tangent(18)_:
+1 tangent_cuts_term(4)
-1.9967748135460235 q(7_3)
>= -0.3052415278410435

c_l_tangent_cuts_tangent(19)_:
+1 tangent_cuts_term(4)
-1.9935600121727988 q(7_3)
>= -0.30363802086248726

bounds
   -inf <= tangent_cuts_term(0) <= +inf
   -inf <= tangent_cuts_term(1) <= +inf
   -inf <= tangent_cuts_term(2) <= +inf
   -inf <= tangent_cuts_term(3) <= +inf
   -inf <= tangent_cuts_term(4) <= +inf
   0 <= q(1_2) <= 1
   0 <= q(1_3) <= 1
   0 <= q(2_2) <= 1
   0 <= q(2_3) <= 1
   0 <= q(5_3) <= 1
   0 <= q(6_3) <= 1
   0 <= q(7_3) <= 1
end
