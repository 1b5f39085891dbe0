# Parsing headers is most of the time that a build and clang-tidy take.
set(standard_headers algorithm array atomic chrono cmath filesystem functional map memory mutex optional random span
                     sstream string thread unordered_map variant vector fmt/core.h)
set(llvm_headers llvm/Analysis/LoopInfo.h llvm/Analysis/ValueTracking.h llvm/IR/Dominators.h llvm/IR/IRBuilder.h
                 llvm/IR/InstIterator.h llvm/IR/IntrinsicInst.h llvm/IR/Module.h llvm/Transforms/Utils/Cloning.h)
set(clang_headers clang/AST/ASTContext.h clang/AST/Expr.h clang/AST/Stmt.h)
set(test_headers gtest/gtest.h)

# runnel_precompile(TARGET standard|llvm|clang|test...)
function(runnel_precompile target)
  foreach(kind ${ARGN})
    foreach(header ${${kind}_headers})
      target_precompile_headers(${target} PRIVATE <${header}>)
    endforeach()
  endforeach()
endfunction()
