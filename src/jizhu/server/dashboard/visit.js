// What Back should find again: how far the lists were opened, and how far the page was scrolled.

/** @param {string} name @returns {number | undefined} */
export const kept = (name) => history.state?.[name];

/** @param {string} name @param {number} value */
export const keep = (name, value) => history.replaceState({ ...history.state, [name]: value }, "");

addEventListener("click", ({ target }) => {
  if (target instanceof Element && target.closest("a[href]")) keep("scroll", scrollY);
});
