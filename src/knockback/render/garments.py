"""Text art for skins.

Faces are whole. Everything else is half of a band round a body part: from the middle of the front, past the side, to
the middle of the back. The letters are s skin, h hair, e eyes, a and b the top's colours, c the hat's, t trousers,
f shoes, w white, k black and p pink. A capital is a darker shade, and a dot leaves what is beneath.
"""

import numpy as np
from numpy.typing import NDArray

from knockback.render.sprites import gallery

Art = NDArray[np.str_]

HUMAN_FACES = gallery("""
........ ........ ........ ........ ........ ........ ........ ........ ........
........ ........ ........ ........ ........ ........ ........ ........ ........
........ ........ ........ ........ ........ ........ ........ ........ ........
........ .HH..HH. ........ .HH..HH. kkkkkkkk ........ .HH..HH. ........ ........
.we..ew. .we..ew. .kk..kk. .we..ew. .kk..kk. .wE..Ew. .we..ew. ..k..k.. .we..ew.
...SS... ........ .we..ew. ...SS... ........ .we..ew. ........ ..k..k.. cccccccc
..SPPS.. ..S..S.. .p....p. h.hhhh.h ....SS.. ........ ..hhhh.. p......p cCccccCc
........ ...SS... ...pp... hhhPPhhh ..SS.... ...SS... ..hPPh.. ...PP... ccCCCCcc
""")
MONSTER_FACES = gallery("""
........ ........ ........ ........
..S...S. ........ .S....S. ........
........ .k....k. ..wwww.. .ee..ee.
.kk..kk. .ek..ke. ..weew.. .ew..we.
.ke..ek. .ee..ee. ..wkkw.. ........
...SS... ........ ........ e......e
.kwkkwk. .w....w. .kkkkkk. .eeeeee.
..kkkk.S .wkkkkw. ..w..w.. ........
""")
ROBOT_FACES = gallery("""
........ ........ ........
.S....S. ........ .kkkkkk.
........ .kk..kk. .kekkek.
kkkkkkkk .ke..ek. .kekkek.
keeeeeek ........ .kkkkkk.
........ S......S .kkeekk.
..kSkS.. .kwkwkw. .kkkkkk.
..SkSk.. ........ ........
""")
ANIMAL_FACES = gallery("""
........ ........ ........ ........
.p....p. ........ ........ ........
........ ........ ........ ........
.ek..ke. .kk..kk. .wk..kw. ..k..k..
.ek..ke. kkw..wkk ........ ..k..k..
w..pp..w kk.kk.kk ..pppp.. .cccccc.
wwwkkwww ..SSSS.. ..PppP.. .CCCCCC.
.wwwwww. ...pp... ........ ........
""")

HAIR = gallery("""
hhhhhhhhhhhhhhhh hhhhhhhhhhhhhhhh hhhhhhhhhhhhhhhh hhhhhhhhhhhhhhhh hhhhhhhhhhhhhhhh hhhhhhhhhhhhhhhh
hhhhhhhhhhhhhhhh hhhhhhhhhhhhhhhh hHhhhhhHhhhhhHhh ....HHHHHHHHHHHH .hhhhhhhhhhhhhhh hhhhhhhhhhhhhhhh
...hhhhhhhhhhhhh h.hhhhhhhhhhhhhh .hhhhhhHhhHhhHhh .....HHHHHHHHHHH ..hhhhhhhhhhhhhc cccccccccccccccc
....hhhhhhhhhhhh ...hhhhhhhhhhhhh ...hhhhhhhHhhhhh ........HHHHHHHH ...hhhhhhhhhhhhH ....hhhhhhhhhhhc
.......Shhhhhhhh ....hh.Shhhhhhhh ...hhHhhhhHhhhHh .......S..HHHHHH ....h..S.hhhhhhH .......Shhhhhhhc
.........hhhhhhh ........hhhhhhhh ...hhHhhHhhhhhHh ............HHHH ..........hhhhhH .........hhhhhhh
...........HHHHH .........hHhhHhh ...hhHhhHhhhHhhh ................ ..............hH ...........HHHHH
................ ...........H.HHH ...HHhhHHhhHHhhH ................ ..............hH ................
""")
MARKINGS = gallery("""
ssssssssssssssss ssSSSSSSSSSSSSSS SsSssSsSsSsSsSsS sshhssssssssssss
................ ................ S....S.S.S.S.S.S ..h......SS...S.
................ ......SSSS...... .......S...S...S .....S...SS.....
................ ......SkkS...SSS ................ ............SS..
.......SS....... ......SkkS...... ................ ......SS....SS..
.......SS....... ......SSSS...SSS .........SSS.... ......SS........
................ ................ ................ ..........S....S
................ ................ ................ ................
""")
HATS = gallery("""
cccccccccccccccc cccccccccccccccc .......kk....... cccccccccccccccc c.c.c.c.c.c.c.c. cccccccccccccccc
wccccccccccccccc cCcCcCcCcCcCcCcC .......kk....... cCCCcccccccccccc cccccccccccccccc cccccccccccccccc
CCCCCCcccccccc.. wwwwwwwwwwwwwwww .......kk....... ...Ccccccccccccc ................ cCCCCCCCCCCCCCCC
................ ................ ......cccc...... ...Ccccccccccccc ................ c...cccccccccccc
................ ................ ......cwwc...... ...Ccccccccccccc ................ c...cccccccccccc
................ ................ ......cccc...... ...Ccccccccccccc ................ ...cccc..ccccccc
................ ................ ................ ...CcccccccccCcc ................ ..ccc.....CCCCCC
................ ................ ................ ..CCccccccccccCC ................ ................
""")

# Each shirt is followed by its sleeve: T-shirt, hoodie, stripes, suit, jacket; check, vest, dungarees, armour, jersey.
_TOPS = gallery("""
ssaaaaaaaaaa aaaaaaaa sAAaaaaaaAAA aaaaaaaa ssaaaaaaaaaa aaaaaaaa bwAaaaaaaaaw aaaaaaaa ssAaaaaaaAAA aaaaaaaa
saaaaaaaaaaa aaaaaaaa AwaaaaaaaAbb aaaaaaaa aaaaaaaaaaaa aaaaaaaa bwAaaaaaaaaa aaaaaaaa bbAaaaaaaaaa aaawwaaa
aaaaaaaaaaaa aaaaaaaa awaaaaaaaaAb aaaaaaaa bbbbbbbbbbbb bbbbbbbb bwAaaaaaaaaa aaaaaaaa bbAaaaaaaaaa aaawwaaa
bbaaaaaaaaaa AAAAAAAA awaaaaaaaaaA aaaaaaaa bbbbbbbbbbbb bbbbbbbb bAaaaaaaaaaa aaaaaaaa bbAaaaaaaaaa aaawwaaa
abbaaaaaaaaa ssssssss aaaaaaaaaaaa bbbbbbbb aaaaaaaaaaaa aaaaaaaa bAaaaaaaaaaa aaaaaaaa bbAaaaaaaaaa aaawwaaa
bbaaaaaaaaaa ssssssss aaaaaaaaaaaa aaaaaaaa aaaaaaaaaaaa aaaaaaaa Aaaaaaaaaaaa aaaaaaaa bbAaaaaaaaaa aaawwaaa
baaaaaaaaaaa ssssssss aaaaaaaaaaaa aaaaaaaa bbbbbbbbbbbb bbbbbbbb Aaaaaaaaaaaa aaaaaaaa bbAaaaaaaaaa aaawwaaa
aaaaaaaaaaaa ssssssss AAaaaaaaaaaa aaaaaaaa bbbbbbbbbbbb bbbbbbbb Aaaaaaaaaaaa aaaaaaaa bbAaaaaaaaaa aaawwaaa
aaaaaaaaaaaa ssssssss aaAaaaaaaaaa aaaaaaaa aaaaaaaaaaaa aaaaaaaa AaAAaaaaaaaa aaaaaaaa bbAAaaaaaaaa AAAAAAAA
aaaaaaaaaaaa ssssssss AAAaaaaaaaaa AAAAAAAA aaaaaaaaaaaa ssssssss Aaaaaaaaaaaa wwwwwwww bbAaaaaaaaaa ssssssss
aaaaaaaaaaaa ssssssss aaaaaaaaaaaa ssssssss bbbbbbbbbbbb ssssssss Aaaaaaaaaaaa ssssssss BBAaaaaaaaaa ssssssss
AAAAAAAAAAAA ssssssss bbbbbbbbbbbb ssssssss BBBBBBBBBBBB ssssssss kAaaaaaaaaaA ssssssss kkAAAAAAAAAA ssssssss
""") + gallery("""
swAAaaAAaaAA aaAAaaAA ssasssssssas ssssssss ssbaaaaaaaba aaaaaaaa kaaaaaaaaaaa bbbbbbbb swaaaaaaaaaw bbbbbbbb
waAAaaAAaaAA aaAAaaAA ssasssssssas ssssssss aabaaaaaaaba aaaaaaaa aaaAaaaaAaaa bbbbbbbb waaaaaaaaaaa bbbbbbbb
AAkkAAkkAAkk AAkkAAkk saaassssaaaa ssssssss aabaaaaaaaba aaaaaaaa baaAaaaaAaaa BBBBBBBB aaaaaaaaawww bbbbbbbb
AAkkAAkkAAkk AAkkAAkk aaaaaaaaaaaa ssssssss bbwaaaaaaabb aaaaaaaa bbaAaaaaAaab kkkkkkkk wwwwwwwwawaa wwwwwwww
aaAAaaAAaaAA aaAAaaAA aaaaaaaaaaaa ssssssss bbbaaaaaaabb aaaaaaaa baaAaaaaAaab aaaaaaaa bbbbbbbbawww bbbbbbbb
aaAAaaAAaaAA aaAAaaAA aaaaaaaaaaaa ssssssss BBbaaaaaabbb AAAAAAAA aaAAAAAAAAaa aaaaaaaa wwwwwwwwawaa ssssssss
AAkkAAkkAAkk AAkkAAkk aaaaaaaaaaaa ssssssss BBbaaaaaabbb ssssssss AAAkkkkkkAAA AAAAAAAA aaaaaaaaawww ssssssss
AAkkAAkkAAkk wwwwwwww aaaaaaaaaaaa ssssssss bbbbbbbbbbbb ssssssss aaaaaaaaaaaa bbbbbbbb aaaaaaaaaaaa ssssssss
aaAAaaAAaaAA ssssssss aaaaaaaaaaaa bbbbbbbb bbbbbwbbbbbb ssssssss AAAAAAAAAAAA bbbbbbbb aaaaaaaaaaaa ssssssss
aaAAaaAAaaAA ssssssss AAAAAAAAAAAA bbbbbbbb bbbbbbbbbbbb ssssssss wkkkkkkkkkkk BBBBBBBB aaaaaaaaaaaa kkkkkkkk
AAkkAAkkAAkk ssssssss bbbbbbbbbbbb ssssssss bbbbbbbbbbbb ssssssss aaAaaAaaAaaA ssssssss aaaaaaaaaaaa kkkkkkkk
kkkkkkkkkkkk ssssssss BBBBBBBBBBBB ssssssss BBBBBBBBBBBB ssssssss aaAaaAaaAaaA ssssssss AAAAAAAAAAAA ssssssss
""")
TOPS = list(zip(_TOPS[::2], _TOPS[1::2], strict=True))

# Jeans, shorts, boots, track suit, torn jeans, skirt and stockings, formal, camouflage.
TROUSERS = gallery("""
tttttttt tttttttt tttttttt tttwwttt tttttttt tTtTtTtT tttttttt ttTTttkt
ttTtttTT tttttttt tttttttt tttwwttt tttttttt tTtTtTtT tttttttt tTTtttkk
ttttttTT tttttttt ttTTTTtt tttwwttt tttttttt tTtTtTtT Tttttttt ttttTTtt
tttttttt tttttttt ttTttTtt tttwwttt tttttttt wwwwwwww Tttttttt kkttTttt
tttttttt TTTTTTTT tttttttt tttwwttt sstttttt ssssssss Tttttttt tkttttTT
Tttttttt ssssssss tttttttt tttwwttt sTtttttt ssssssss Tttttttt tttkkttT
tttttttt ssssssss TTTTTTTT tttwwttt tttttttt ffffffff Tttttttt TTttkttt
tttttttt ssssssss FFFFFFFF tttwwttt tttttttt wwwwwwww Tttttttt tTTttttt
tttttttt wwwwwwww ffffffff tttwwttt TTTTTTTT ffffffff Tttttttt ttttTTtt
TTTTTTTT wwwwwwww Ffffffff TTTTTTTT ssssssss wwwwwwww Tttttttt kkkkkkkk
wfffffff ffffffff ffffffff ffffffff wfffffff kkkkkkkk kkkTTTTT kkkkkkkk
wwwwwwww FFFFFFFF kkkkkkkk wwwwwwww FFFFFFFF kkkkkkkk kkkkkkkk KKKKKKKK
""")
