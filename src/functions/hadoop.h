/*
 * hadoop.h
 *		The two kinds of file that the Hadoop jobs write.
 */
#ifndef INVIDX_HADOOP_H
#define INVIDX_HADOOP_H

#include "fmgr.h"

typedef enum HadoopFormat
{
	HADOOP_POSTINGS,
	HADOOP_COUNTS
} HadoopFormat;

extern HadoopFormat hadoop_format_argument(FunctionCallInfo fcinfo, int number);

#endif
