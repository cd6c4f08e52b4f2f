// Writes the CRDs, the rights and the plain manifests under deploy/ from the kinds and the chart.
import { writeGeneratedFolders } from './deploy/generate.ts';

await writeGeneratedFolders();
