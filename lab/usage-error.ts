/** The request cannot be met. Nothing has been started or changed. */
export class LabUsageError extends Error {
  override name = 'LabUsageError';
}
