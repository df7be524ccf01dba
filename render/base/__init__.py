"""Small tools that every other package may use, and that import no other package.

`errors` and `progress` are how work reports to the user. `limits` states how large each thing may
be, and `resources` asks what the machine has free. `cache`, `lazy`, `named_tuple` and `jit` save
time: they keep results, put off heavy imports, define classes quickly and compile inner loops.
`colour` and `lattices` are the basic types of colour and of geometry.
"""
