// What device code asks of the host: printf, assert and malloc. Also the barrier of a whole grid.
#pragma once

extern "C" {
__device__ void *__wavelift_host_call_buffer();
__device__ void *__wavelift_grid_barrier();
__device__ __attribute__((noreturn)) void __wavelift_stop(const char *reason);
}

namespace __wavelift_host {

typedef unsigned long long Word;

// The buffer and its protocol are those of the host's side, in the device crate's `host_call`.
enum Service { PRINT = 2, PLAIN_MEMORY = 0x100 };

struct Header {
  Word next, lanes;
  unsigned service, is_waiting;
};

struct Buffer {
  Header *headers;
  Word (*slots)[64][8];
  Word doorbell, free, posted, index_mask;

  __device__ Header &header(Word link) { return headers[link & index_mask]; }

  __device__ Word take() {
    for (;; __nanosleep(0)) {
      Word link = __atomic_load_n(&free, __ATOMIC_RELAXED);
      if (link && replace(free, link, __atomic_load_n(&header(link).next, __ATOMIC_RELAXED)))
        return link;
    }
  }

  __device__ void push(Word &stack, Word link) {
    Word top;
    do {
      top = __atomic_load_n(&stack, __ATOMIC_RELAXED);
      __atomic_store_n(&header(link).next, top, __ATOMIC_RELAXED);
    } while (!replace(stack, top, link));
  }

  __device__ static bool replace(Word &word, Word old, Word link) {
    return __atomic_compare_exchange_n(&word, &old, link, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
  }
};

// The threads that are here together share a packet, and each gets its own answer. The template's
// argument keeps different services out of one packet.
template <Service service>
__device__ __attribute__((noinline)) Word call(const Word (&words)[8]) {
  Buffer &buffer = *(Buffer *)__wavelift_host_call_buffer();
  unsigned lanes = __activemask(), lane = __nvvm_read_ptx_sreg_laneid(), first = __ffs(lanes) - 1;
  Word link = __shfl_sync(lanes, lane == first ? buffer.take() : 0, first);
  Header &header = buffer.header(link);
  Word *slot = buffer.slots[link & buffer.index_mask][lane];
  for (int i = 0; i < 8; i++) slot[i] = words[i];
  __syncwarp(lanes);
  if (lane == first) {
    header = {0, lanes, service, 1};
    buffer.push(buffer.posted, link);
  }
  __syncwarp(lanes);
  do __nanosleep(0);
  while (__atomic_load_n(&header.is_waiting, __ATOMIC_ACQUIRE));
  Word answer = slot[0];
  __syncwarp(lanes);
  // A new tag keeps a thread that saw the old link from taking the packet by it.
  if (lane == first) buffer.push(buffer.free, link + buffer.index_mask + 1);
  return answer;
}

// A stream's number, a format and its arguments, sent seven words at a time.
class Message {
  enum { BEGINS = 1, ENDS = 2 };
  Word words[8] = {BEGINS};
  Word count = 0;

  __device__ void send(Word flags) {
    words[0] |= flags | count << 5;
    words[0] = call<PRINT>(words);
    count = 0;
  }

public:
  __device__ explicit Message(bool is_error) { number(is_error); }
  __device__ ~Message() { send(ENDS); }

  __device__ void number(Word word) {
    if (count == 7) send(0);
    words[++count] = word;
  }

  __device__ __attribute__((noinline)) void text(const char *text) {
    if (!text) text = "(null)";
    for (int length = 8; length == 8; text += 8) {
      Word word = 0;
      for (length = 0; length < 8 && text[length]; length++)
        word |= Word((unsigned char)text[length]) << 8 * length;
      number(word);
    }
  }
};

}  // namespace __wavelift_host

extern "C" {

// clang turns each call into one of vprintf, with the arguments at their natural alignment.
__device__ int printf(const char *format, ...);

// Returns the number of arguments, as CUDA's does.
__device__ inline __attribute__((used, noinline)) int vprintf(const char *format, const char *arguments) {
  if (!format) return -1;
  __wavelift_host::Message message(false);
  message.text(format);
  int count = 0, offset = 0;
  bool is_inside = false, is_long = false;
  for (; *format; format++) {
    char c = *format, lower = c | 32;
    if (!is_inside || c == '%') {
      is_inside = c == '%' && !is_inside, is_long = false;
      continue;
    }
    is_long |= lower == 'l' || c == 'j' || c == 'z' || c == 't';
    bool is_integer = c == 'd' || c == 'i' || c == 'o' || c == 'u' || lower == 'x' || c == 'c';
    bool is_real = lower == 'a' || (lower >= 'e' && lower <= 'g');
    if (c == '*' || (is_integer && (!is_long || c == 'c'))) {
      message.number(*(const unsigned *)(arguments + offset));
      offset += 4;
    } else if (is_integer || is_real || c == 's' || c == 'p' || c == 'n') {
      offset = (offset + 7) & -8;
      __wavelift_host::Word word = *(const __wavelift_host::Word *)(arguments + offset);
      if (c == 's') message.text((const char *)word);
      else message.number(word);
      offset += 8;
    } else {
      continue;
    }
    count++, is_inside = c == '*';
  }
  return count;
}

__device__ inline __attribute__((noinline, noreturn)) void __assert_fail(
    const char *assertion, const char *file, unsigned line, const char *function) {
  {
    __wavelift_host::Message message(true);
    message.text("%s:%u: %s: Assertion `%s' failed.\n");
    message.text(file), message.number(line), message.text(function), message.text(assertion);
  }
  // The runtime knows these words, and answers them with cudaErrorAssert.
  __wavelift_stop("an assertion failed in device code");
}

__device__ inline void *malloc(size_t bytes) {
  return (void *)__wavelift_host::call<__wavelift_host::PLAIN_MEMORY>({0, bytes});
}

__device__ inline void free(void *block) {
  if (block) __wavelift_host::call<__wavelift_host::PLAIN_MEMORY>({(__wavelift_host::Word)block});
}

}  // extern "C"

namespace std {
using ::free;
using ::malloc;
using ::printf;
}  // namespace std

// Every thread of the grid calls this.
__device__ inline void __wavelift_grid_sync() {
  unsigned *state = (unsigned *)__wavelift_grid_barrier();
  if (!state) __wavelift_stop("the kernel waits for the whole grid, which needs a cooperative launch");
  // The state's first half describes the grid.
  unsigned *arrivals = state + 32, *rounds = state + 33;
  __syncthreads();
  if ((threadIdx.x | threadIdx.y | threadIdx.z) == 0) {
    unsigned round = __atomic_load_n(rounds, __ATOMIC_RELAXED);
    if (__atomic_add_fetch(arrivals, 1, __ATOMIC_SEQ_CST) == gridDim.x * gridDim.y * gridDim.z) {
      __atomic_store_n(arrivals, 0, __ATOMIC_RELAXED);
      __atomic_fetch_add(rounds, 1, __ATOMIC_SEQ_CST);
    }
    while (__atomic_load_n(rounds, __ATOMIC_ACQUIRE) == round) __nanosleep(0);
  }
  __syncthreads();
}
