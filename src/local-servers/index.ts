export { type Child, runChild, startChild } from './child.ts';
export { type ControlPlane, type ControlPlaneOptions, startControlPlane } from './control-plane.ts';
export { findProgram, type FindOptions } from './install/find-program.ts';
export type { ProgramName } from './install/programs.ts';
export { launch } from './launch.ts';
export { freePort, retryOnTakenPort } from './ports.ts';
export { createScratchFolder } from './scratch-folder.ts';
export { type LocalVault, startVault } from './vault.ts';
