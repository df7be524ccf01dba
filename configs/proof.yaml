# A figure for a textbook: the typeset rule, and how it decides the knight's fourth move.
font: serif
simulation: {board: {size: 7}, limit: 3}
canvas: {background: white, margin: {top: auto, bottom: auto, left: 8%, right: 30%, outer: 8%}}
layers:
  - {mark: cells, of: board, shades: ["#f7f4ec", "#ece6d8"]}
  - {mark: dots, name: moves, of: board, where: "(x + 1)^2 + y^2 == 5", width: 0.76, color: "#f3cf83",
     label: '$N(6)$, a move away'}
  - {mark: dots, name: used, width: 0.62, color: "#16264d", label: visited}
  - {mark: line, name: first, through: [1, 10], label: moves so far,
     <<: &move {arrow: end, inset: 0.42, width: 0.036, color: "#16264d"}}
  - {mark: line, name: second, through: [10, 3], <<: *move}
  - {mark: line, name: third, through: [3, 6], <<: *move}
  - {mark: line, name: next, through: [6, 9], <<: *move, dash: 0.12, color: "#c2301c", label: the next move}
  - {mark: labels, size: 0.28}
  - {mark: text, name: title, text: The knight’s rule, position: top-left, size: 4.6%, weight: 600}
  - {mark: text, name: rule, below: title, gap: 1.6%, width: 84%, size: 2.55%, align: justify, markup: true,
     text: 'Number the squares along a spiral, and let $N(a)$ be the set of squares that are a knight’s move from
       $a$. The knight starts on $a_0 = 1$, and always goes to the *lowest* square that it has not yet visited:
       $$a_{n+1} = \min \{\, k \in N(a_n) : k \notin \{a_0, a_1, \dots, a_n\} \,\}.$$'}
  - {mark: text, name: spent, at: 3, offset: [0.335, 0.13], text: '$3$ is the lowest in $N(6)$, but it is already *used*.',
     <<: &note {markup: true, size: 2.3%, width: 20%, leading: 1.3, align: left, ring: 0.38,
                background: transparent, padding: 0.6%}}
  - {mark: text, name: chosen, at: 9, offset: [0.34, -0.19], text: 'The lowest that is left gives $a_4 = 9$.',
     <<: *note, color: "#c2301c"}
  - {mark: legend, markup: true, size: 2.1%, position: bottom-left}
outputs: [{format: pdf, size: 160x184mm}, {format: png, size: 160x184mm}]
