// rocSPARSE's products, conversions and triangular solves, against dense arithmetic on the host.
// All values are small whole numbers, so every order of summing gives the same bits.
#include "check.h"

#include <rocsparse/rocsparse.h>

#define SPARSE(name, ...) MUST(rocsparse_##name(__VA_ARGS__) == rocsparse_status_success ? hipSuccess : hipErrorUnknown)
#define CREATE(Type, name) [] { Type it; SPARSE(create_##name, &it); return it; }()

const auto plain = rocsparse_operation_none;
const auto from_zero = rocsparse_index_base_zero;
const double alpha = 2, beta = -3;

rocsparse_handle handle() {
  static auto handle = CREATE(rocsparse_handle, handle);
  return handle;
}

// A dense matrix, column by column.
struct Dense {
  int rows, columns;
  vector<double> values;
  Dense(int rows, int columns) : rows(rows), columns(columns), values(size_t(rows) * columns) {}
  double &operator()(int row, int column) { return values[size_t(column) * rows + row]; }
  double operator()(int row, int column) const { return values[size_t(column) * rows + row]; }
};

template <class Make> Dense matrix(int rows, int columns, Make make) {
  Dense dense(rows, columns);
  dense.values = tabulate(dense.values.size(), [&](int i) { return double(make(i % rows, i / rows)); });
  return dense;
}

// About one entry in `sparsity` is from 1 to 4. Row 3 is empty and row 5 is full.
Dense random_matrix(int rows, int columns, int sparsity, u64 seed) {
  return matrix(rows, columns, [&](int row, int column) {
    u64 bits = scramble(seed << 48 | u64(row) << 24 | column);
    return row != 3 && (row == 5 || bits % sparsity == 0) ? 1 + (bits >> 62) : 0;
  });
}

Dense transposed(const Dense &a) {
  return matrix(a.columns, a.rows, [&](int row, int column) { return a(column, row); });
}

// alpha a b + beta c, or without c only the first term.
Dense product(const Dense &a, const Dense &b, const Dense *c = nullptr) {
  return matrix(a.rows, b.columns, [&](int row, int column) {
    double sum = 0;
    for (int i = 0; i < a.columns; i++) sum += a(row, i) * b(i, column);
    return alpha * sum + (c ? beta * (*c)(row, column) : 0);
  });
}

// The entries that are not zero, row by row.
struct Entries {
  vector<int> starts{0}, rows, columns;
  vector<double> values;
  explicit Entries(const Dense &a) {
    for (int row = 0; row < a.rows; row++) {
      for (int column = 0; column < a.columns; column++)
        if (a(row, column)) rows.push_back(row), columns.push_back(column), values.push_back(a(row, column));
      starts.push_back(values.size());
    }
  }
};

struct Csr {
  rocsparse_mat_descr kind = CREATE(rocsparse_mat_descr, mat_descr);
  int count;
  Buffer<int> starts, columns;
  Buffer<double> values;
  Csr(int rows, int count) : count(count), starts(rows + 1), columns(count), values(count) {}
  explicit Csr(const Entries &it) : count(it.values.size()), starts(it.starts), columns(it.columns), values(it.values) {}
  explicit Csr(const Dense &dense) : Csr(Entries(dense)) {}
  void expect(const Dense &dense, const std::string &what) const {
    Entries want(dense);
    expect_equal(starts.read(), want.starts, what + " starts");
    expect_equal(columns.read(), want.columns, what + " columns");
    expect_equal(values.read(), want.values, what + " values");
  }
};

#define ARRAYS(csr) csr.values.data, csr.starts.data, csr.columns.data
#define PATTERN(csr) csr.starts.data, csr.columns.data

// Adding zero makes a negative zero positive, as the order of a sum may not.
void expect_dense(const Buffer<double> &got, const Dense &want, const std::string &what) {
  auto plus_zero = [](vector<double> values) { return tabulate(values.size(), [&](int i) { return values[i] + 0.; }); };
  expect_equal(plus_zero(got.read()), plus_zero(want.values), what);
}

CASE(start_up) { handle(); }

CASE(matrix_times_vector) {
  // The library picks its kernel by the mean length of a row.
  for (int sparsity : {400, 60, 4}) {
    const int m = 900, n = 1200;
    Dense a = random_matrix(m, n, sparsity, 1), x = random_matrix(n, 1, 1, 2), y = random_matrix(m, 1, 1, 3);
    Dense want = product(a, x, &y);
    Csr csr(a);
    Buffer<double> device_x(x.values);
    auto expect = [&](const std::string &format, auto multiply) {
      Buffer<double> device_y(y.values);
      multiply(device_y.data);
      expect_dense(device_y, want, format + " " + std::to_string(sparsity));
    };
    expect("csr", [&](double *y) {
      SPARSE(dcsrmv, handle(), plain, m, n, csr.count, &alpha, csr.kind, ARRAYS(csr), nullptr, device_x.data, &beta, y);
    });
    expect("adaptive csr", [&](double *y) {
      auto info = CREATE(rocsparse_mat_info, mat_info);
      SPARSE(dcsrmv_analysis, handle(), plain, m, n, csr.count, csr.kind, ARRAYS(csr), info);
      SPARSE(dcsrmv, handle(), plain, m, n, csr.count, &alpha, csr.kind, ARRAYS(csr), info, device_x.data, &beta, y);
    });
    expect("coo", [&](double *y) {
      Buffer<int> rows(Entries(a).rows);
      SPARSE(dcoomv, handle(), plain, m, n, csr.count, &alpha, csr.kind, csr.values.data, rows.data, csr.columns.data, device_x.data, &beta, y);
    });
    expect("ell", [&](double *y) {
      int width;
      SPARSE(csr2ell_width, handle(), m, csr.kind, csr.starts.data, csr.kind, &width);
      Csr ell(0, width * m);
      SPARSE(dcsr2ell, handle(), m, csr.kind, ARRAYS(csr), csr.kind, width, ell.values.data, ell.columns.data);
      SPARSE(dellmv, handle(), plain, m, n, &alpha, csr.kind, ell.values.data, ell.columns.data, width, device_x.data, &beta, y);
    });
    expect("hybrid", [&](double *y) {
      auto hybrid = CREATE(rocsparse_hyb_mat, hyb_mat);
      SPARSE(dcsr2hyb, handle(), m, n, csr.kind, ARRAYS(csr), hybrid, 0, rocsparse_hyb_partition_auto);
      SPARSE(dhybmv, handle(), plain, &alpha, csr.kind, hybrid, device_x.data, &beta, y);
    });
    expect("bsr", [&](double *y) {
      const auto by_row = rocsparse_direction_row;
      int side = 3, blocks;
      Buffer<int> starts(m / side + 1);
      SPARSE(csr2bsr_nnz, handle(), by_row, m, n, csr.kind, PATTERN(csr), side, csr.kind, starts.data, &blocks);
      Csr bsr(0, blocks * side * side);
      SPARSE(dcsr2bsr, handle(), by_row, m, n, csr.kind, ARRAYS(csr), side, csr.kind, bsr.values.data, starts.data, bsr.columns.data);
      SPARSE(dbsrmv, handle(), by_row, plain, m / side, n / side, blocks, &alpha, csr.kind, bsr.values.data, starts.data, bsr.columns.data, side, device_x.data, &beta, y);
    });

    Buffer<float> values(tabulate(csr.count, [all = Entries(a).values](int i) { return float(all[i]); }));
    Buffer<float> single_x(vector<float>(x.values.begin(), x.values.end())), single_y(vector<float>(y.values.begin(), y.values.end()));
    float single_alpha = alpha, single_beta = beta;
    SPARSE(scsrmv, handle(), plain, m, n, csr.count, &single_alpha, csr.kind, values.data, PATTERN(csr), nullptr, single_x.data, &single_beta, single_y.data);
    expect_equal(single_y.read(), vector<float>(want.values.begin(), want.values.end()), "single precision");
  }
}

CASE(matrix_times_matrix) {
  const int m = 300, k = 260, n = 170;
  Dense a = random_matrix(m, k, 20, 4), b = random_matrix(k, n, 15, 5), c = random_matrix(m, n, 1, 6);
  Csr left(a), right(b);
  Buffer<double> dense_b(b.values), dense_c(c.values);
  SPARSE(dcsrmm, handle(), plain, plain, m, n, k, left.count, &alpha, left.kind, ARRAYS(left), dense_b.data, k, &beta, dense_c.data, m);
  expect_dense(dense_c, product(a, b, &c), "dense result");

  auto info = CREATE(rocsparse_mat_info, mat_info);
  size_t bytes;
  SPARSE(dcsrgemm_buffer_size, handle(), plain, plain, m, n, k, &alpha, left.kind, left.count, PATTERN(left), right.kind, right.count, PATTERN(right),
         nullptr, nullptr, 0, nullptr, nullptr, info, &bytes);
  Buffer<u8> storage(bytes);
  Dense want = product(a, b);
  Csr result(m, Entries(want).values.size());
  int count;
  SPARSE(csrgemm_nnz, handle(), plain, plain, m, n, k, left.kind, left.count, PATTERN(left), right.kind, right.count, PATTERN(right),
         nullptr, 0, nullptr, nullptr, result.kind, result.starts.data, &count, info, storage.data);
  if (count != result.count) return report_difference(0, count, result.count, "count");
  SPARSE(dcsrgemm, handle(), plain, plain, m, n, k, &alpha, left.kind, left.count, ARRAYS(left), right.kind, right.count, ARRAYS(right),
         nullptr, nullptr, 0, nullptr, nullptr, nullptr, result.kind, ARRAYS(result), info, storage.data);
  result.expect(want, "sparse result");
}

CASE(conversions) {
  const int m = 700, n = 530;
  Dense a = random_matrix(m, n, 12, 7);
  Entries entries(a);
  Csr csr(a), csc(n, csr.count), again(m, csr.count);

  Buffer<int> rows(csr.count), starts(m + 1), lengths(m);
  SPARSE(csr2coo, handle(), csr.starts.data, csr.count, m, rows.data, from_zero);
  expect_equal(rows.read(), entries.rows, "coo");
  SPARSE(coo2csr, handle(), rows.data, csr.count, m, starts.data, from_zero);
  expect_equal(starts.read(), entries.starts, "from coo");

  size_t bytes;
  SPARSE(csr2csc_buffer_size, handle(), m, n, csr.count, PATTERN(csr), rocsparse_action_numeric, &bytes);
  SPARSE(dcsr2csc, handle(), m, n, csr.count, ARRAYS(csr), csc.values.data, csc.columns.data, csc.starts.data, rocsparse_action_numeric, from_zero, Buffer<u8>(bytes).data);
  csc.expect(transposed(a), "csc");

  Buffer<double> dense(vector<double>(m * n, 9));
  SPARSE(dcsr2dense, handle(), m, n, csr.kind, ARRAYS(csr), dense.data, m);
  expect_dense(dense, a, "dense");
  int count;
  SPARSE(dnnz, handle(), rocsparse_direction_row, m, n, csr.kind, dense.data, m, lengths.data, &count);
  if (count != csr.count) return report_difference(0, count, csr.count, "count");
  SPARSE(ddense2csr, handle(), m, n, csr.kind, dense.data, m, lengths.data, ARRAYS(again));
  again.expect(a, "from dense");

  vector<int> reversed = entries.columns;
  for (int row = 0; row < m; row++) std::reverse(reversed.begin() + entries.starts[row], reversed.begin() + entries.starts[row + 1]);
  Buffer<int> columns(reversed);
  SPARSE(csrsort_buffer_size, handle(), m, n, count, csr.starts.data, columns.data, &bytes);
  SPARSE(csrsort, handle(), m, n, count, csr.kind, csr.starts.data, columns.data, nullptr, Buffer<u8>(bytes).data);
  expect_equal(columns.read(), entries.columns, "sorted");
}

// Each row waits for earlier ones, which other waves and blocks solve. One chain runs through all.
CASE(triangular_solves) {
  const int m = 1000, sides = 5;
  Dense fill = random_matrix(m, m, 50, 8);
  Dense lower = matrix(m, m, [&](int row, int column) {
    return row == column ? 1 << row % 3 : row == column + 1 ? -1 : row > column ? fill(row, column) : 0;
  });
  for (auto mode : {rocsparse_fill_mode_lower, rocsparse_fill_mode_upper}) {
    Dense a = mode == rocsparse_fill_mode_lower ? lower : transposed(lower), x = random_matrix(m, sides, 1, 9);
    Dense b = product(a, x);
    const double undo_alpha = 1 / alpha;
    const auto reuse = rocsparse_analysis_policy_reuse;
    const auto policy = rocsparse_solve_policy_auto;
    Csr csr(a);
    SPARSE(set_mat_fill_mode, csr.kind, mode);
    auto info = CREATE(rocsparse_mat_info, mat_info);
    Buffer<double> right(b.values), solution(m);

    size_t bytes;
    SPARSE(dcsrsv_buffer_size, handle(), plain, m, csr.count, csr.kind, ARRAYS(csr), info, &bytes);
    Buffer<u8> storage(bytes);
    SPARSE(dcsrsv_analysis, handle(), plain, m, csr.count, csr.kind, ARRAYS(csr), info, reuse, policy, storage.data);
    SPARSE(dcsrsv_solve, handle(), plain, m, csr.count, &undo_alpha, csr.kind, ARRAYS(csr), info, right.data, solution.data, policy, storage.data);
    expect_dense(solution, matrix(m, 1, x), "one side");

#define MANY_SIDES handle(), plain, plain, m, sides, csr.count, &undo_alpha, csr.kind, ARRAYS(csr), right.data, m, info
    SPARSE(dcsrsm_buffer_size, MANY_SIDES, policy, &bytes);
    Buffer<u8> more_storage(bytes);
    SPARSE(dcsrsm_analysis, MANY_SIDES, reuse, policy, more_storage.data);
    SPARSE(dcsrsm_solve, MANY_SIDES, policy, more_storage.data);
    expect_dense(right, x, "many sides");
  }
}
