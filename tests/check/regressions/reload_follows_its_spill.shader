# A value is spilled to LDS and reloaded at once, and the two must keep their order.
dispatch 64 64 64
exact
exact_input u32x4 706892
exact_input u32x4 474944
exact_input u32x4 471143
exact_input u32x4 241718
exact_input u32x4 644169
exact_input u32x4 417490
exact_input u32x4 368483
exact_input u16x4 207732
exact_input u32x4 742679
exact_input u32x4 989126
exact_input u32x4 104614
exact_input u16x4 424152
exact_input u32x4 305442
exact_input u16x4 369928
exact_input u32x4 369631
exact_input u32x4 600364
exact_input u32x4 671277
exact_input u32x4 760312
exact_input u32x4 242892
exact_input u32x4 485784
exact_input u32x4 943909
exact_input u32x4 168846
exact_input u32x4 542894
exact_input u32x4 947539
exact_input u32x4 638050
exact_input u32x4 235071
exact_input u8x4 939276
exact_input u32x4 925207
exact_input u32x4 327034
exact_input u32x4 564794
exact_input u32x4 490358
exact_input u8x4 351504
exact_input u32x4 4116
exact_input u8x4 280676
exact_input u16x4 195564
exact_input u32x4 639868
exact_input u32x4 493096
exact_input u32x4 521642
exact_input u32x4 608911
exact_input u32x4 353862
exact_input u32x4 876740
exact_input u32x4 425346
exact_input u8x4 700273
exact_input u32x4 392010
exact_input u16x4 187268
exact_input u32x4 580223
exact_input u32x4 453300
exact_input u32x4 96510
exact_input u32x4 627185
exact_input u32x4 198657
exact_input u8x4 431422
exact_input u32x4 954383
exact_input u32x4 915873
exact_input u32x4 465097
exact_input u32x4 362717
exact_input u32x4 736943
exact_input u32x4 77972
exact_input u32x4 883346
exact_input u32x4 861866
exact_input u8x4 646422
exact_input u32x4 140737
exact_input u32x4 429599
exact_input u32x4 485722
exact_input u32x4 856206
exact_input u32x4 76985
exact_input u32x4 251091
exact_input u32x4 536173
exact_input u32x4 413893
exact_input i16x2 1552
exact_input i16x4 1550
exact_input i16x4 1548
exact_input i16x4 1546
exact_input u32x4 1496
exact_input u32x4 1405
exact_input u32x4 1314
exact_input u32x4 1233
exact_input u32 103543
exact_input i16x4 798253
exact_input i16 1200
exact_input i16 1199
exact_input i16 1198
exact_input u32 323091
exact_input u32x4 1176
%0 = u32 invocation
%1 = u32 group_start
%2 = u32x4 load %0 0
%3 = u32x4 load %0 1
%4 = u32x4 load %0 2
%5 = u32x4 load %0 3
%6 = u32x4 load %0 4
%7 = u32x4 load %0 5
%8 = u32x4 load %0 6
%9 = u16x4 load %0 7
%10 = u32x4 load %1 8
%11 = u32x4 load %0 9
%12 = u32x4 load %0 10
%13 = u16x4 load %0 11
%14 = u32x4 load %0 12
%15 = u16x4 load %0 13
%16 = u32x4 load %0 14
%17 = u32x4 load %0 15
%18 = u32x4 load %1 16
%19 = u32x4 load %0 17
%20 = u32x4 load %0 18
%21 = u32x4 load %0 19
%22 = u32x4 load %0 20
%23 = u32x4 load %0 21
%24 = u32x4 load %0 22
%25 = u32x4 load %0 23
%26 = u32x4 load %0 24
%27 = u32x4 load %0 25
%28 = u8x4 load %0 26
%29 = u32x4 load %0 27
%30 = u32x4 load %0 28
%31 = u32x4 load %0 29
%32 = u32x4 load %0 30
%33 = u8x4 load %0 31
%34 = u32x4 load %0 32
%35 = u8x4 load %0 33
%36 = u16x4 load %0 34
%37 = u32x4 load %0 35
%38 = u32x4 load %0 36
%39 = u32x4 load %1 37
%40 = u32x4 load %0 38
%41 = u32x4 load %0 39
%42 = u32x4 load %0 40
%43 = u32x4 load %0 41
%44 = u8x4 load %0 42
%45 = u32x4 load %0 43
%46 = u16x4 load %0 44
%47 = u32x4 load %0 45
%48 = u32x4 load %0 46
%49 = u32x4 load %0 47
%50 = u32x4 load %0 48
%51 = u32x4 load %0 49
%52 = u8x4 load %0 50
%53 = u32x4 load %0 51
%54 = u32x4 load %0 52
%55 = u32x4 load %0 53
%56 = u32x4 load %0 54
%57 = u32x4 load %0 55
%58 = u32x4 load %0 56
%59 = u32x4 load %0 57
%60 = u32x4 load %1 58
%61 = u8x4 load %0 59
%62 = u32x4 load %1 60
%63 = u32x4 load %1 61
%64 = u32x4 load %0 62
%65 = u32x4 load %0 63
%66 = u32x4 load %1 64
%67 = u32x4 load %0 65
%68 = u32x4 load %0 66
%69 = u32x4 load %0 67
%70 = i16x2 load %0 68
%71 = i16x2 variable %70 1 0
%72 = i16x4 load %0 69
%73 = i16x4 variable %72 4 0
%74 = i16x4 load %0 70
%75 = i16x4 variable %74 1 0
%76 = i16x4 load %0 71
%77 = i16x4 variable %76 1 0
%78 = u32x4 add %2 %3
%79 = u32x4 add %78 %4
%80 = u32x4 add %79 %5
%81 = u32x4 add %80 %6
%82 = u32x4 add %81 %7
%83 = u32x4 add %82 %8
%84 = u32x4 convert %9
%85 = u32x4 add %83 %84
%86 = u32x4 add %85 %10
%87 = u32x4 add %86 %11
%88 = u32x4 add %87 %12
%89 = u32x4 load %0 72
%90 = u32x4 add %88 %89
%91 = u32x4 convert %13
%92 = u32x4 add %90 %91
%93 = u32x4 add %92 %14
%94 = u32x4 convert %15
%95 = u32x4 add %93 %94
%96 = u32x4 add %95 %16
%97 = u32x4 add %96 %17
%98 = u32x4 add %97 %18
%99 = u32x4 add %98 %19
%100 = u32x4 add %99 %20
%101 = u32x4 add %100 %21
%102 = u32x4 add %101 %22
%103 = u32x4 add %102 %23
%104 = u32x4 add %103 %24
%105 = u32x4 add %104 %25
%106 = u32x4 add %105 %26
%107 = u32x4 add %106 %27
%108 = u32x4 convert %28
%109 = u32x4 add %107 %108
%110 = u32x4 add %109 %29
%111 = u32x4 add %110 %30
%112 = u32x4 add %111 %31
%113 = u32x4 add %112 %32
%114 = u32x4 load %0 73
%115 = u32x4 add %113 %114
%116 = u32x4 convert %33
%117 = u32x4 add %115 %116
%118 = u32x4 add %117 %34
%119 = u32x4 convert %35
%120 = u32x4 add %118 %119
%121 = u32x4 convert %36
%122 = u32x4 add %120 %121
%123 = u32x4 add %122 %37
%124 = u32x4 add %123 %38
%125 = u32x4 add %124 %39
%126 = u32x4 add %125 %40
%127 = u32x4 add %126 %41
%128 = u32x4 add %127 %42
%129 = u32x4 add %128 %43
%130 = u32x4 convert %44
%131 = u32x4 add %129 %130
%132 = u32x4 add %131 %45
%133 = u32x4 convert %46
%134 = u32x4 add %132 %133
%135 = u32x4 add %134 %47
%136 = u32x4 add %135 %48
%137 = u32x4 add %136 %49
%138 = u32x4 add %137 %50
%139 = u32x4 add %138 %51
%140 = u32x4 load %0 74
%141 = u32x4 add %139 %140
%142 = u32x4 convert %52
%143 = u32x4 add %141 %142
%144 = u32x4 add %143 %53
%145 = u32x4 add %144 %54
%146 = u32x4 add %145 %55
%147 = u32x4 add %146 %56
%148 = u32x4 add %147 %57
%149 = u32x4 add %148 %58
%150 = u32x4 add %149 %59
%151 = u32x4 add %150 %60
%152 = u32x4 convert %61
%153 = u32x4 add %151 %152
%154 = u32x4 add %153 %62
%155 = u32x4 add %154 %63
%156 = u32x4 add %155 %64
%157 = u32x4 add %156 %65
%158 = u32x4 add %157 %66
%159 = u32x4 add %158 %67
%160 = u32x4 add %159 %68
%161 = u32x4 add %160 %69
%162 = u32x4 load %0 75
%163 = u32x4 add %161 %162
%164 = u32x4 variable %163 1 0
%165 = u32 load %1 76
%166 = u32 while %165 4
%167 = u32 constant 0x0
%168 = u32 constant 0x0
%169 = i16x4 read %73 %168
%170 = i16x3 swizzle %169 1 2 3
%171 = i16x3 group_xor %170 1 0
%172 = u32 add %0 %166
%173 = i16x4 load %172 77
%174 = i16x3 swizzle %173 3 2 1
%175 = i16x3 shift_right %171 %174
%176 = i16 load %0 78
%177 = i16 load %0 79
%178 = i16 load %0 80
%179 = i16 swizzle %175 2
%180 = i16x4 construct %176 %177 %178 %179
%181 = u32 write %77 %167 %180
%182 = u32 constant 0x0
%183 = i16x4 read %73 %182
%184 = u32 constant 0x0
%185 = i16x4 read %75 %184
%186 = u32 constant 0x0
%187 = i16x4 read %77 %186
%188 = u32 constant 0x0
%189 = i16x2 swizzle %183 1 0
%190 = u32 write %71 %188 %189
%191 = u32 load %0 81
%192 = u32 write %73 %191 %185
%193 = u32 constant 0x0
%194 = i16 swizzle %185 3
%195 = i16x3 swizzle %187 1 1 3
%196 = i16x4 construct %194 %195
%197 = u32 write %75 %193 %196
%198 = u32 end_loop
%199 = u32x4 load %0 82
%200 = u32 constant 0x0
%201 = u32x4 read %164 %200
%202 = u32x4 add %199 %201
%203 = u32x4 xor %202 %2
%204 = u32x4 xor %203 %3
%205 = u32x4 xor %204 %4
%206 = u32x4 xor %205 %5
%207 = u32x4 xor %206 %6
%208 = u32x4 xor %207 %7
%209 = u32x4 xor %208 %8
%210 = u32x4 convert %9
%211 = u32x4 xor %209 %210
%212 = u32x4 xor %211 %11
%213 = u32x4 xor %212 %12
%214 = u32x4 convert %13
%215 = u32x4 xor %213 %214
%216 = u32x4 xor %215 %14
%217 = u32x4 convert %15
%218 = u32x4 xor %216 %217
%219 = u32x4 xor %218 %16
%220 = u32x4 xor %219 %17
%221 = u32x4 xor %220 %19
%222 = u32x4 xor %221 %20
%223 = u32x4 xor %222 %21
%224 = u32x4 xor %223 %22
%225 = u32x4 xor %224 %23
%226 = u32x4 xor %225 %24
%227 = u32x4 xor %226 %25
%228 = u32x4 xor %227 %26
%229 = u32x4 xor %228 %27
%230 = u32x4 convert %28
%231 = u32x4 xor %229 %230
%232 = u32x4 xor %231 %29
%233 = u32x4 xor %232 %30
%234 = u32x4 xor %233 %31
%235 = u32x4 xor %234 %32
%236 = u32x4 convert %33
%237 = u32x4 xor %235 %236
%238 = u32x4 xor %237 %34
%239 = u32x4 convert %35
%240 = u32x4 xor %238 %239
%241 = u32x4 convert %36
%242 = u32x4 xor %240 %241
%243 = u32x4 xor %242 %37
%244 = u32x4 xor %243 %38
%245 = u32x4 xor %244 %40
%246 = u32x4 xor %245 %41
%247 = u32x4 xor %246 %42
%248 = u32x4 xor %247 %43
%249 = u32x4 convert %44
%250 = u32x4 xor %248 %249
%251 = u32x4 xor %250 %45
%252 = u32x4 convert %46
%253 = u32x4 xor %251 %252
%254 = u32x4 xor %253 %47
%255 = u32x4 xor %254 %48
%256 = u32x4 xor %255 %49
%257 = u32x4 xor %256 %50
%258 = u32x4 xor %257 %51
%259 = u32x4 convert %52
%260 = u32x4 xor %258 %259
%261 = u32x4 xor %260 %53
%262 = u32x4 xor %261 %54
%263 = u32x4 xor %262 %55
%264 = u32x4 xor %263 %56
%265 = u32x4 xor %264 %57
%266 = u32x4 xor %265 %58
%267 = u32x4 xor %266 %59
%268 = u32x4 convert %61
%269 = u32x4 xor %267 %268
%270 = u32x4 xor %269 %64
%271 = u32x4 xor %270 %65
%272 = u32x4 xor %271 %67
%273 = u32x4 xor %272 %68
output %71
output %273
