# A worksheet to print for a class, with the answers on its second page.
font: Source Sans 3
simulation: {board: {size: 7}, limit: 12}
canvas: {background: white, margin: {top: 30%, bottom: 56%, left: 8%, right: 8%}}
x-text: &text {mark: text, markup: true, color: black, size: 1.9%, width: 84%, align: left, leading: 1.35}
x-question: &question {<<: *text, gap: 1.5%}
x-answer: &answer {<<: *text, gap: 2.1%, spacing: 0.25, text:
  "........................................................................................"}
layers:
  - {mark: cells, of: board, shades: [white, "#e8e8e8"]}
  - {mark: line, name: frame, color: black, width: 0.015,
     through: [[-3.5, -3.5], [3.5, -3.5], [3.5, 3.5], [-3.5, 3.5], [-3.5, -3.5]]}
  - {mark: line, name: first, through: [1, 10], arrow: end, inset: 0.28, width: 0.03, color: black}
  - {mark: labels, size: 0.3, color: black}
overlay:
  - {<<: *text, name: title, text: The Trapped Knight, size: 4.4%, weight: 700, position: [0.08, 0.885]}
  - {<<: *text, name: pupil, below: title, gap: 1.5%, text:
     "Name . . . . . . . . . . . . . . . . . . . . . . . . . . . . . . . . . . . . . . . . .
      Date . . . . . . . . . . . . . . . . . ."}
  - <<: *text
    name: rule
    below: pupil
    gap: 2.4%
    text: >-
      The squares of this board are numbered in a spiral. A knight starts on square 1. It moves in an L
      shape: two squares one way, and then one square sideways. **It always jumps to the lowest number
      that it has not visited yet.** Its first move is drawn for you.
  - {<<: *text, name: q1, position: [0.08, 0.212],
     text: "**1.** Which eight squares could the knight have reached from square 1?"}
  - {<<: *answer, name: a1, below: q1}
  - {<<: *question, name: q2, below: a1,
     text: "**2.** Draw its next eleven moves on the board, and list the squares that it lands on."}
  - {<<: *answer, name: a2, below: q2}
  - {<<: *question, name: q3, below: a2,
     text: "**3.** Look at the odd and even numbers in your list. What do you notice, and why does it happen?"}
  - {<<: *answer, name: a3, below: q3}
  - {<<: *question, name: q4, below: a3,
     text: '**4.** One diagonal begins $d_1 = 1$, $d_2 = 9$, $d_3 = 25$. Find a formula for $d_n$, and work out $d_{10}$.'}
  - {<<: *answer, name: a4, below: q4}
  - {<<: *question, name: q5, below: a4,
     text: "**5.** Imagine that the spiral never ends. Do you think that the knight can keep moving for ever?"}
  - {<<: *answer, name: a5, below: q5}
shots:
  - name: questions
  - name: answers
    add_layers:
      - {mark: path, color: &red "#c2301c", width: 0.028}
      - {mark: dots, width: 0.52, color: *red}
      - {mark: labels, name: visited, of: visited, size: 0.3, color: white}
    set:
      layers.first.hidden: true
      overlay.title.text: "The Trapped Knight: [answers](#c2301c)"
      overlay.pupil.text: For the teacher. The route is sequence A316667 in the OEIS.
      overlay.a1: {<<: &solved {<<: *answer, spacing: 0, color: *red}, name: a1, below: q1,
        text: "10, 12, 14, 16, 18, 20, 22 and 24. The lowest of them is 10."}
      overlay.a2: {<<: *solved, name: a2, below: q2, text: "3, 6, 9, 4, 7, 2, 5, 8, 11, 14, 29"}
      overlay.a3: {<<: *solved, name: a3, below: q3,
        text: "They take turns. Odd numbers are on white, even ones on grey, and every move changes colour."}
      overlay.a4: {<<: *solved, name: a4, below: q4,
        text: 'They are the odd square numbers, so $d_n = (2n - 1)^2$ and $d_{10} = 361$.'}
      overlay.a5: {<<: *solved, name: a5, below: q5,
        text: "No. After 2,015 moves it lands on 2,084, and has already visited all eight squares within reach."}
outputs: [{format: pdf, size: A4, pages: shots}]
