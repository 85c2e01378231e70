// Preact, with htm for templates that need no build step. No text is ever parsed as HTML.
// index.html loads Preact as plain scripts: its modules would need an import map, which is inline code.
import htm from '/_static/htm/3.1.1/dist/htm.module.js';

export const html = htm.bind(preact.h);
export const { createContext, render } = preact;
export const { useContext, useEffect, useLayoutEffect, useRef, useState } = preactHooks;
