/* Reads Db2 for z/OS archive logs and PostgreSQL WAL, plain or compressed, as one log.
 *
 * Open, get until ARCLOG_END, close. One thread may use a reader at a time. */
#ifndef ARCLOG_ARCLOG_H
#define ARCLOG_ARCLOG_H

/* NOLINTBEGIN(modernize-*, performance-enum-size): this is C. */
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* As with DSNJSLR, a code below 8 lets reading go on. */
typedef enum arclog_status {
  ARCLOG_OK = 0,
  ARCLOG_END = 1,
  ARCLOG_CUT = 2,     /* The record's end is not in the log; the result has its start. */
  ARCLOG_GAP = 3,     /* No archive holds the result's range. */
  ARCLOG_BROKEN = 4,  /* The log there does not parse, or does not join up. */
  ARCLOG_DAMAGED = 5, /* The file there cannot be read. The range is zero if it is unknown. */
  ARCLOG_FORK = 8,    /* Two archives hold the range with different bytes. */
  ARCLOG_MISUSE = 9,
  ARCLOG_ABSENT = 10, /* A path does not exist, or there is no log. */
  ARCLOG_FAILED = 12
} arclog_status;

/* An RBA, an LRSN or an LSN, with the high byte first, so memcmp orders two of them. */
typedef struct arclog_point {
  uint8_t bytes[10];
} arclog_point;

typedef enum arclog_limit_kind {
  ARCLOG_NO_LIMIT = 0,
  ARCLOG_RBA = 1,
  ARCLOG_LRSN = 2,
  ARCLOG_TIME = 3
} arclog_limit_kind;

typedef struct arclog_limit {
  arclog_limit_kind kind;
  arclog_point point;
  int64_t time; /* In microseconds since 1970, UTC. */
} arclog_limit;

enum {
  ARCLOG_BACKWARD = 1,
  ARCLOG_INTERVALS = 2, /* Control intervals or pages, one member after the other. */
  ARCLOG_ONE_UNIT = 4   /* Only the records of `urid`, by their chain. */
};

/* All zeros read the whole log forward. Both limits belong to the range. */
typedef struct arclog_range {
  arclog_limit start;
  arclog_limit end;
  unsigned flags;
  arclog_point urid;
} arclog_range;

typedef struct arclog_request {
  const char* const* paths; /* Files and folders. */
  size_t path_count;
  const char* const* bsds; /* Listings or inventories that choose among them. There may be none. */
  size_t bsds_count;
  unsigned member;  /* 0 for all, merged by LRSN. */
  unsigned threads; /* Above 1, so many decode ahead. */
  arclog_range range;
} arclog_request;

/* It lasts until the next call on its reader. */
typedef struct arclog_result {
  const uint8_t* data; /* The whole record, header first. */
  size_t length;
  size_t header_length;
  arclog_point rba;
  arclog_point end_rba; /* Of a gap, a break, damage or a fork: the last position of its range. */
  arclog_point lrsn;    /* Zero where the record has no clock, as is `time`. */
  arclog_point urid;    /* PostgreSQL: the transaction id. */
  int64_t time;         /* With the BSDS's clock delta taken off. */
  unsigned member;
  uint16_t type;
  uint16_t subtype;
} arclog_result;

typedef struct arclog_reader arclog_reader;

/* Even on failure it gives a reader, for its message, unless there is no memory. Close it. */
arclog_status arclog_open(const arclog_request* request, arclog_reader** reader);
arclog_status arclog_get(arclog_reader* reader, arclog_result* result);
/* Starts again with another range. This is much quicker than opening. */
arclog_status arclog_seek(arclog_reader* reader, const arclog_range* range);
/* About the last status other than OK, END and CUT, in UTF-8. */
const char* arclog_message(const arclog_reader* reader);
/* Where one copy stood in for another since the last call, a line each. It may be empty. */
const char* arclog_notes(arclog_reader* reader);
void arclog_close(arclog_reader* reader);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, performance-enum-size) */

#endif
