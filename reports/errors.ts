/** The user named a folder or file that cannot be used. */
export class ReportUsageError extends Error {
  override name = 'ReportUsageError';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
