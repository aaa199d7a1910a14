export const eras = {
  '4.3': { openshift: '4.3.0-lab', kubernetes: '1.17.5' },
  current: { openshift: '4.21.0-lab', kubernetes: '1.34.3' },
} as const;

export type Era = keyof typeof eras;
