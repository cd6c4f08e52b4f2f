export { type Child, type ChildOptions, type Exit, runChild, startChild } from './child.ts';
export { type ControlPlane, type ControlPlaneOptions, startControlPlane } from './control-plane.ts';
export { findProgram, type FindOptions } from './install/find-program.ts';
export type { ProgramName } from './install/programs.ts';
export { type ClusterAccess, writeKubeconfig } from './kubeconfig.ts';
export { launch, type LaunchOptions } from './launch.ts';
export { freePort, retryOnTakenPort } from './ports.ts';
export { createScratchFolder, type ScratchFolder } from './scratch-folder.ts';
export { type LocalVault, startVault, type VaultOptions } from './vault.ts';
