// Dragging an element up or down among its siblings, with a line that shows where it would land.

import {followDrag} from "./dom.js";

// The list scrolls by this many pixels at each move of the pointer that is this near to its end.
const SCROLL_STEP = 8;
const SCROLL_ZONE = 24;

// Follows the drag of `item` that a pointerdown event on `handle` starts. If the item is let go in a
// new place, `drop` is given the sibling whose place it takes.
export function dragToReorder(item, handle, event, drop) {
  const siblings = [...item.parentElement.children];
  const others = siblings.filter((sibling) => sibling !== item);
  const scroller = item.closest(".scroller");
  const scrollAtStart = scroller.scrollTop;
  let target = item;

  function markTarget() {
    const isBelow = siblings.indexOf(target) > siblings.indexOf(item);
    for (const other of others) {
      other.classList.toggle("drop-after", other === target && isBelow);
      other.classList.toggle("drop-before", other === target && !isBelow);
    }
  }

  followDrag(handle, event, {
    move({y}) {
      const pointerY = event.clientY + y;
      const {top, bottom} = scroller.getBoundingClientRect();
      if (pointerY < top + SCROLL_ZONE) scroller.scrollTop -= SCROLL_STEP;
      if (pointerY > bottom - SCROLL_ZONE) scroller.scrollTop += SCROLL_STEP;
      const isPassed = (other) => other.getBoundingClientRect().top + other.offsetHeight / 2 < pointerY;
      target = siblings[others.filter(isPassed).length];
      item.classList.add("dragged");
      item.style.translate = `0 ${y + scroller.scrollTop - scrollAtStart}px`;
      markTarget();
    },
    drop(offset, isCancelled) {
      const landedOn = target;
      target = item;
      markTarget();
      item.classList.remove("dragged");
      item.style.translate = "";
      if (offset && !isCancelled && landedOn !== item) drop(landedOn);
    },
  });
}
