//go:build cgo

package main

/*
#include <pthread.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <unistd.h>

enum { SIZE = 4 << 20 };

static void nothing(void) {}

static void hold_mutex(void) {
  static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&mutex);
  for (volatile int step = 0; step < 2000; ++step) {}
  pthread_mutex_unlock(&mutex);
}

static void* receive_twice(void* end) {
  char* bytes = malloc(SIZE);
  long whole = recv(*(int*)end, bytes, SIZE, MSG_WAITALL) == SIZE && recv(*(int*)end, bytes, SIZE, MSG_WAITALL) == SIZE;
  free(bytes);
  shutdown(*(int*)end, SHUT_RDWR);
  return (void*)whole;
}

// Whether every call did all that it was asked to.
static int long_calls(void) {
  static char bytes[SIZE];
  int ends[2];
  pthread_t receiver;
  void* received;
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0 || pthread_create(&receiver, NULL, receive_twice, &ends[1]) != 0) return 0;
  int whole = getrandom(bytes, SIZE, 0) == SIZE && write(ends[0], bytes, SIZE) == SIZE && send(ends[0], bytes, SIZE, 0) == SIZE;
  close(ends[0]);
  pthread_join(receiver, &received);
  close(ends[1]);
  return whole && received != NULL;
}
*/
import "C"

import "errors"

func init() {
	subjects["c-calls"] = emptyCalls
	subjects["c-mutex"] = func() int { return together(64, lockInC) }
	subjects["c-long-calls"] = longCallsInC
}

func emptyCalls() int {
	for round := 0; round < 100*batch; round++ {
		C.nothing() // site: c-calls
	}
	return 0
}

func lockInC() {
	for round := 0; round < batch/10; round++ {
		C.hold_mutex() // site: c-mutex
	}
}

func longCallsInC() int {
	if C.long_calls() == 0 {
		check(errors.New("a call in C came back short"))
	}
	return 0
}
