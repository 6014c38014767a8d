"""Flat block pictures to hang over an arena. They teach an agent that not every figure it sees is the opponent."""

import functools

import numpy as np
from numpy.typing import NDArray

from knockback.engine.blocks import AIR, Dye, block

_DYES = {
    "w": Dye.WHITE,
    "o": Dye.ORANGE,
    "m": Dye.MAGENTA,
    "l": Dye.LIGHT_BLUE,
    "y": Dye.YELLOW,
    "g": Dye.LIME,
    "p": Dye.PINK,
    "s": Dye.SILVER,
    "c": Dye.CYAN,
    "v": Dye.PURPLE,
    "b": Dye.BLUE,
    "n": Dye.BROWN,
    "d": Dye.GREEN,
    "r": Dye.RED,
    "k": Dye.BLACK,
}
_STATES = {".": AIR} | {letter: block("wool", dye) for letter, dye in _DYES.items()}

# Heart, star, sword, crown, face, fish, tree, mushroom;
# skull, gem, lightning, shield, ghost, duck, person, cup;
# apple, anchor, moon, flower, cat, rocket, target, key.
_ART = """
........... .....y..... .........ll ........... ...yyyyy... ........... ....ddd.... ...rrrrr...
.rrr...rrr. ....yyy.... ........lwl y....y....y ..yyyyyyy.. ....rr..... ..ddgdddd.. .rrwwrrrrr.
rrwrr.rrrrr ....yyy.... .......lwl. y...yyy...y .yyyyyyyyy. ...oooo...r .ddgddrddd. rrrwwrrrwwr
rwrrrrrrrrr yyyyyyyyyyy ......lwl.. yy..yyy..yy yyykyyykyyy .ooowooo.rr .drddddgdd. rrrrrrrrwwr
rrrrrrrrrrr .yyyyoyyyy. .yy..lwl... yyy.yyy.yyy yyykyyykyyy ookowoowoor .dddgddddd. wwrrrwwrrrr
rrrrrrrrrrr ..yyoooyy.. ..yylwl.... yyyyyyyyyyy yyyyyyyyyyy oooowoowoor ..ddddrdd.. wwrrrwwrrrr
.rrrrrrrrr. ...yyoyy... ...ywl..... yyryybyyryy yykyyyyykyy .ooowooo.rr ...ddndd... .rrrrrrrrr.
..rrrrrrr.. ..yyyyyyy.. ..nnyy..... yyryybyyryy yyykyyykyyy ...oooo...r .....n..... ...wwwww...
...rrrrr... ..yyy.yyy.. .nnn.yy.... yyyyyyyyyyy .yyykkkyyy. ....rr..... .....n..... ...wwwws...
....rrr.... .yyy...yyy. ynn...y.... ooooooooooo ..yyyyyyy.. ........... ....nnn.... ...wwwws...
.....r..... .y.......y. yy......... ........... ...yyyyy... ........... ..ggggggg.. ...wwsss...

..wwwwwww.. ........... .....yyyyy. sssssssssss ...mmmmm... ..yyy...... ....nnn.... ..yyyyyyy..
.wwwwwwwww. ..lllllll.. ....yyyyo.. sbbbbybbbbs ..mmmmmmm.. .yyyyy..... ....ppp.... yyywyyyyoyy
wwwwwwwwwww .lwwlllccl. ...yyyyo... sbbbbybbbbs .mmmmmmmmm. .ykyyy..... ....ppp.... y.ywyyyyo.y
wkkkwwwkkkw lwwlllllccl ..yyyyo.... syyyyyyyyys .mwwmmmwwm. ooyyyy..... ..ggggggg.. y.ywyyyyo.y
wkkkwwwkkkw ccccccccccc .yyyyyyyyy. sbbbbybbbbs .mwkmmmwkm. ..yyy.....y ..g.ggg.g.. .yyyyyyyoy.
wkkwwwwwkkw .lwllllccl. .oooyyyyo.. sbbbbybbbbs .mmmmmmmmm. .yyyyyyyyyy ..g.ggg.g.. ...yyyyo...
wwwwwkwwwww ..lwlllcl.. ....yyyo... .sbbbybbbs. .mmmmkmmmm. yyyyoyyyoyy ..p.bbb.p.. ....yyo....
.wwwkkkwww. ...llllc... ...yyyo.... .sbbbybbbs. .mmmmkmmmm. yyyyyoooyyy ....b.b.... .....y.....
..wwwwwww.. ....llc.... ..yyo...... ..sbbybbs.. .mmmmmmmmm. .yyyyyyyyy. ....b.b.... ....yyo....
..wkwkwkw.. .....l..... .yyo....... ...ssbss... .mm.mmm.mm. ..yyyyyyy.. ....b.b.... ..nnnnnnn..
..sssssss.. ........... .y......... .....s..... .m...m...m. lllllllllll ...kk.kk... ..nnnnnnn..

.....n.gg.. ....bbb.... ...wwww.... ....ppp.... .k.......k. .....r..... ...rrrrr... ...........
.....ngg... ....b.b.... ..wwws...y. ..ppppppp.. .kk.....kk. ....rrr.... ..rwwwwwr.. ...........
..rrrnrrr.. ....bbb.... .wwws...yyy ..ppyyypp.. .kpkkkkkpk. ...wwwww... .rwwrrrwwr. .ooo.......
.rrrrrrrrr. ..bbbbbbb.. wwws.....y. ..ppyyypp.. .kkkkkkkkk. ...wlllw... rwwrwwwrwwr oyyyo......
rrwwrrrrrrr .....b..... wwws....... ..ppppppp.. kkggkkkggkk ...wlllw... rwrwwywwrwr oy.yyyyyyyy
rrwrrrrrrrr .....b..... wwws....... ....ppp.... kkgkkkkkgkk ...wwwww... rwrwyyywrwr oy.yooooooo
rrrrrrrrrrr b....b....b wwws....... .....d..... kkkkkpkkkkk ..rwwwwwr.. rwrwwywwrwr oyyyo..o.oo
rrrrrrrrrrr bb...b...bb wwwws....ww .gg..d..gg. wwkkwwwkkww .rrwwwwwrr. rwwrwwwrwwr .ooo...o.oo
.rrrrrrrrr. .bb..b..bb. .wwwwwwwww. ..gg.d.gg.. .kkwkwkwkk. .rr.sss.rr. .rwwrrrwwr. ...........
.rrrrrrrrr. ..bbbbbbb.. ..wwwwwww.. ...ggdgg... ..kkkkkkk.. ....oyo.... ..rwwwwwr.. ...........
..rrr.rrr.. ....bbb.... ...wwwww... .....d..... ...vvyvv... .....o..... ...rrrrr... ...........
"""


@functools.cache
def generated_emblems() -> tuple[NDArray[np.uint16], ...]:
    """Block states, indexed [row, column] with row 0 at the top, and air outside the picture."""
    shelves = ([line.split() for line in shelf.splitlines()] for shelf in _ART.strip().split("\n\n"))
    pictures = (picture for shelf in shelves for picture in zip(*shelf, strict=True))
    return tuple(np.array([[_STATES[letter] for letter in row] for row in picture], np.uint16) for picture in pictures)
