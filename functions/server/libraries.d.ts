// The console's libraries are served from their jars, where the type checker cannot see them.
declare module '*/htm.module.js';
declare module '*/uPlot.esm.js';
declare const preact;
declare const preactHooks;
