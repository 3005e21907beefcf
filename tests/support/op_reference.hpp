#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "support/op_table.hpp"

namespace devsel::test {

/// PyTorch's answers for one table. Each keeps a tensor's dtype and shape, a few of its elements,
/// and a weighted sum of them all, which keeps the files small.
class OpReference {
 public:
  explicit OpReference(const std::string& path);

  bool contains(const std::string& key) const { return answers_.contains(key); }

  /// For inputs of `dtype`. In half precision, twice PyTorch's own error is allowed too.
  Tolerance tolerance(const std::string& key, DType result, DType dtype) const;

  /// `dtype` is that of the op's inputs. Float32 is held to PyTorch's answer in double.
  void check(const std::string& key, const AnyTensor& actual, DType dtype) const;

 private:
  struct Answer {
    std::string dtype;
    std::string shape;
    std::vector<double> numbers;  ///< The weighted sum, then the samples.
    double rounding_error = 0;    ///< PyTorch's own in half precision, in epsilons.
  };

  std::map<std::string, Answer> answers_;
};

/// Names one row's case, for inputs of `dtype`.
std::string reference_key(const Row& row, DType dtype, std::size_t case_index);

/// Writes every row's inputs as JSON lines, for update_references.py to put to PyTorch.
void export_questions(const std::filesystem::path& path, const std::vector<Row>& rows);

}  // namespace devsel::test
